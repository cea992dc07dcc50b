"""DLPack on a CUDA GPU. Each writer is kept busy first, so a missing wait reads stale values."""

import numpy as np
import pytest

import tercet as tc

pytestmark = pytest.mark.skipif(
    not any(device.backend == "cuda" for device in tc.devices()), reason="there is no CUDA GPU"
)

SIDE = 1024
CYCLES = 200_000_000  # About a tenth of a second.


@pytest.fixture
def torch():
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")
    return torch


@pytest.fixture(params=["shared stream", "own stream"])
def stream(request):
    is_shared = request.param == "shared stream"
    with tc.current_stream("cuda") if is_shared else tc.Stream("cuda") as stream:
        yield stream


def test_a_tensor_from_a_side_stream_goes_through_and_back(torch, stream):
    tensor = torch.zeros(SIDE, SIDE, device="cuda")
    writer, reader = torch.cuda.Stream(), torch.cuda.Stream()
    # The first round loads kernels and allocates, which waits and could hide a fault.
    for value in (1.0, 2.0, 3.0):
        torch.cuda.synchronize()
        with torch.cuda.stream(writer):
            torch.cuda._sleep(CYCLES)
            tensor.fill_(value)
            x = tc.from_dlpack(tensor)
        pooled = tc.max_pool2d(x, 2)
        x += 10
        with torch.cuda.stream(reader):
            back, result = torch.from_dlpack(x), torch.from_dlpack(pooled)
            assert back.data_ptr() == tensor.data_ptr()
            assert (result == value).all().item()
            assert (back == value + 10).all().item()


def test_a_consumer_waits_for_tercet(torch, stream):
    reader = torch.cuda.Stream()
    for value in (1, 2, 3):
        x = tc.full((4 * SIDE, 4 * SIDE), float(value), device="cuda")
        identity = tc.eye(4 * SIDE, device="cuda")
        for _ in range(10):
            x = x @ identity
        x = x + 100  # Values that no recycled buffer holds.
        with torch.cuda.stream(reader):
            assert (torch.from_dlpack(x) == value + 100).all().item()


def keep_busy():
    """Queues tens of milliseconds of work on Tercet's stream. The result must outlive that work."""
    # Freeing memory could wait for the device, and so hide a fault.
    products = [tc.eye(4 * SIDE, device="cuda")]
    for _ in range(15):
        products.append(products[-1] @ products[0])
    tc.eval(products[-1])
    return products


@pytest.mark.parametrize(
    "take",
    [
        lambda tensor: tc.from_dlpack(tensor, copy=True),
        lambda tensor: tc.from_dlpack(tensor, device="cpu"),
        lambda tensor: tc.asarray(tensor, copy=True),
        lambda tensor: tc.asarray(tensor, dtype=tc.int32),
    ],
    ids=["from_dlpack", "move", "asarray", "cast"],
)
def test_the_owner_may_write_once_a_copy_returns(torch, stream, take):
    with torch.cuda.stream(torch.cuda.Stream()):
        tensor = torch.zeros(SIDE, SIDE, device="cuda")
        for value in (1, 2, 3):
            tensor.fill_(value)
            torch.cuda.synchronize()
            busy = keep_busy()
            x = take(tensor)
            tensor.zero_()
            torch.cuda.synchronize()
            assert (x.numpy() == value).all()
            del busy


@pytest.mark.parametrize("order", ["synchronize", "exchange"])
def test_an_expression_does_not_see_a_write_that_is_ordered_after_it(torch, stream, order):
    with torch.cuda.stream(torch.cuda.Stream()):
        tensor = torch.zeros(SIDE, SIDE, device="cuda")
        for value in (1, 2, 3):
            tensor.fill_(value)
            torch.cuda.synchronize()
            busy = keep_busy()
            x = tc.from_dlpack(tensor)
            y = x + 1
            if order == "synchronize":
                tc.synchronize(x.device)
            else:
                torch.from_dlpack(x)
            tensor.zero_()
            torch.cuda.synchronize()
            assert (y.numpy() == value + 1).all()
            del busy


def test_torch_keeps_strides_and_memory(torch):
    tensor = torch.arange(24, device="cuda", dtype=torch.float16).reshape(4, 6).T[1:]
    expected, layout = tensor.tolist(), (tensor.data_ptr(), tensor.stride())
    x = tc.asarray(tensor)
    del tensor
    torch.zeros(24, device="cuda", dtype=torch.float16)  # It would reuse freed memory.
    assert (str(x.device), x.tolist()) == ("cuda:0", expected)
    back = torch.from_dlpack(x)
    assert (back.data_ptr(), back.stride()) == layout


def test_pinned_memory_belongs_to_the_cpu(torch):
    x = tc.from_dlpack(torch.arange(3).pin_memory())
    assert (str(x.device), x.tolist()) == ("cpu", [0, 1, 2])


def test_cupy(stream):
    cupy = pytest.importorskip("cupy")
    with cupy.cuda.Stream(non_blocking=True):
        array = cupy.arange(12, dtype=cupy.float32).reshape(3, 4).T
        x = tc.from_dlpack(array)
        x *= 2
        back = cupy.from_dlpack(x)
        assert (back.data.ptr, back.strides) == (array.data.ptr, array.strides)
        np.testing.assert_array_equal(back.get(), 2 * np.arange(12).reshape(3, 4).T)


def test_jax(stream, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax")
    if jax.default_backend() != "gpu":
        pytest.skip("this JAX has no CUDA")
    x = tc.from_dlpack(jax.numpy.arange(4.0))
    assert str(x.device) == "cuda:0"
    assert jax.numpy.from_dlpack(x * 2).tolist() == [0, 2, 4, 6]
