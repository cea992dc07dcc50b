"""Whose memory tercet.torch uses, and what it leaves alone."""

import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import run_python
from torch_support import (
    assert_identical,
    each_call,
    example,
    normal,
    on_each_device,
    torch,
    tt,
    with_gradients,
)

import tercet as tc
from tercet.torch import _guest


@pytest.fixture
def storages(monkeypatch):
    """Weak references to what the library asks of PyTorch on the CPU, with the size of each."""
    name, device, allocate = _guest._place(-1)
    asked = []

    def watched(size):
        storage = allocate(size)
        asked.append((size, weakref.ref(storage)))
        return storage

    monkeypatch.setattr(_guest, "_place", lambda _: (name, device, watched))
    return asked


@on_each_device
@each_call
def test_results_are_ordinary_tensors(rng, place, name):
    function, inputs = example(name, rng, place)
    result = function(*(each.detach() for each in inputs))
    assert result.is_contiguous() and result._base is None and result.storage_offset() == 0
    values = result.flatten().clone()
    assert_identical(result.resize_(100_000)[: len(values)], values)
    function(*inputs).mul_(2).sum().backward()  # A result may be changed in place.


def test_neither_input_nor_result_is_copied(rng, storages):
    result = tt.max_pool2d(normal(rng, (3, 4, 16, 16))[1:], 2)
    [(size, storage)] = storages
    assert (size, storage().data_ptr()) == (result.nbytes, result.data_ptr())
    del result
    assert storage() is None


def test_scratch_is_pytorchs_and_goes_back_at_once(rng, storages):
    x = normal(rng, (16, 16))
    tc.empty_cache("cpu")
    before = tc.memory_info("cpu")
    result = _guest.run(lambda x: tc.sort(tc.sort(x, axis=0), axis=1), [x])
    assert len(storages) > 1
    assert [each().data_ptr() for _, each in storages if each()] == [result.data_ptr()]
    assert tc.memory_info("cpu")[:2] == before[:2]


def test_results_that_share_a_buffer_are_parted():
    def parts(x):
        whole = x + 1
        return whole, whole, whole[1:], whole[::-1]

    results = _guest.run(parts, [torch.arange(3)])
    assert [each.tolist() for each in results] == [[1, 2, 3], [1, 2, 3], [2, 3], [3, 2, 1]]
    assert len({each.untyped_storage().data_ptr() for each in results}) == 4


def test_a_result_never_shows_its_input(rng):
    x = normal(rng, (1, 1, 4, 4))
    for result in (tt.unfold(x, 1), tt.max_pool2d(x, 1), tt.interpolate(x, scale_factor=1)):
        assert result.data_ptr() != x.data_ptr()


@on_each_device
def test_views_of_any_kind(rng, place):
    x = normal(rng, (2, 3, 8, 9), place)
    for view in (x[..., 1::2], x[:, :1].expand(2, 5, 8, 9), x[:0], torch.complex(x, x).conj().imag):
        assert_identical(tt.max_pool2d(view, 2), torch.nn.functional.max_pool2d(view, 2))


def test_the_allocators_own_error_is_raised(monkeypatch):
    def refuse(size):
        raise torch.OutOfMemoryError(f"no room for {size}")

    monkeypatch.setattr(_guest, "_place", lambda _: ("cpu", torch.device("cpu"), refuse))
    with pytest.raises(torch.OutOfMemoryError, match="no room for 16"):
        tt.max_pool2d(torch.ones(1, 4, 4), 2)
    assert tc.ones(3, device="cpu").tolist() == [1, 1, 1]  # The thread has its own allocator back.


@on_each_device
def test_more_than_the_device_has_is_out_of_memory(place):
    x = torch.ones(1, 1, 1, 1, device=place).expand(1 << 24, 1, 1024, 1024)
    with pytest.raises(torch.OutOfMemoryError, match="bytes are needed"):
        tt.max_pool2d(x, 2)


def test_other_threads_keep_tercets_allocator(storages):
    def meanwhile(x):
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(lambda: tc.ones(3, device="cpu").tolist()).result() == [1, 1, 1]
        assert storages == []
        return x + 1

    assert _guest.run(meanwhile, [torch.zeros(2)]).tolist() == [1, 1]


@on_each_device
def test_threads_get_the_serial_results(rng, place):
    examples = [example("grid_sample", rng, place, plane=(30, 40)) for _ in range(4)]
    expected = [with_gradients(*each) for each in examples]
    with ThreadPoolExecutor(4) as pool:
        assert_identical(list(pool.map(lambda x: with_gradients(*x), examples * 25)), expected * 25)


def test_a_process_needs_no_torchvision_and_forks_and_exits():
    code = """
import os, sys
sys.modules["torchvision"] = None
import torch, tercet.torch as tt
kept = tt.max_pool2d(torch.ones(1, 600, 600), 2)
if os.fork() == 0:
    os._exit(int(tt.max_pool2d(kept, 300).item()) + 6)
print(os.waitstatus_to_exitcode(os.wait()[1]), "torch._dynamo" in sys.modules)
"""
    assert run_python(code) == "7 False\n"


def test_a_native_stream_is_adopted(on, device):
    own = tc.Stream(device)
    with tc.stream_from_native(tc.native_stream(own), device) as adopted:
        assert tc.native_stream(tc.current_stream(device)) == tc.native_stream(own)
        assert tc.max_pool2d(on([[1.0, 4.0], [3.0, 2.0]]), 2).tolist() == [[4]]
    assert adopted.device == device
    del adopted  # Before the stream that it borrows.


def test_what_is_no_native_stream_is_refused(device):
    for number in (-1, 7):
        with pytest.raises(ValueError, match="not the address of a stream"):
            tc.stream_from_native(number, device)
    with pytest.raises(TypeError, match="a CUDA stream or an int"):
        tc.stream_from_native("0", device)
    with pytest.raises(TypeError, match="must be a Stream"):
        tc.native_stream(0)
