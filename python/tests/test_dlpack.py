"""DLPack on the CPU, with NumPy, PyTorch and JAX."""

import gc
import weakref

import numpy as np
import pytest
from support import DTYPES, assert_same, draw, peer, run_python

import tercet as tc


class Legacy:
    """A producer from before DLPack 1.0."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


@pytest.mark.parametrize("dtype", DTYPES)
def test_numpy_views_come_and_go_without_a_copy(rng, dtype):
    data = draw(rng, (4, 6), dtype)
    for view in (data, data.T, data[::-1, 1::2], data[1, 2, ...]):
        x = tc.from_dlpack(view)
        assert_same(x, view)
        back = np.from_dlpack(x)
        assert (back.ctypes.data, back.strides) == (view.ctypes.data, view.strides)
    assert_same(tc.from_dlpack(data[:0]), data[:0])


def test_writes_show_on_both_sides():
    data = np.zeros(4, np.float32)
    x = tc.from_dlpack(data)
    x[1:][0] = 5
    x += 1
    data[3] = 9
    assert data.tolist() == x.tolist() == [1, 6, 1, 9]


def test_an_array_tells_whether_it_is_shared():
    data = np.zeros(3)
    shared = tc.from_dlpack(data)
    assert (tc.is_external(shared), tc.is_read_only(shared)) == (True, False)
    assert not tc.is_external(shared.copy())
    data.flags.writeable = False
    assert tc.is_read_only(tc.from_dlpack(data))


def test_an_export_leaves_other_arrays_alone():
    x = tc.zeros(3, device="cpu")
    view, pending = x[:2], x + 1
    np.from_dlpack(x)[0] = 7
    assert (x.tolist(), view.tolist(), pending.tolist()) == ([7, 0, 0], [0, 0], [1, 1, 1])


def test_an_expression_never_sees_a_later_change():
    data, own = np.ones(3, np.float32), tc.ones(3, device="cpu")
    exported = np.from_dlpack(own)
    results = [tc.from_dlpack(data) * 2, own * 2, tc.from_dlpack(data, copy=True) * 2]
    data[:] = exported[:] = 100
    assert [each.tolist() for each in results] == [[2, 2, 2]] * 3


def test_read_only_data_stays_so():
    data = np.arange(3)
    data.flags.writeable = False
    x = tc.from_dlpack(data)
    for write in (lambda: x.__setitem__(0, 5), lambda: x.__iadd__(1)):
        with pytest.raises(ValueError, match="read-only"):
            write()
    assert not np.from_dlpack(x).flags.writeable
    with pytest.raises(BufferError):
        x.__dlpack__()  # A legacy capsule could not say so.
    assert data.tolist() == [0, 1, 2]


def test_memory_lives_as_long_as_its_last_user():
    data = np.arange(4)
    owner = weakref.ref(data)
    view = tc.from_dlpack(data)[2:]
    unused_capsules = [view.__dlpack__(), view.__dlpack__(max_version=(1, 0))]
    back = np.from_dlpack(view)
    del data, view, unused_capsules
    gc.collect()
    assert (owner() is not None, back.tolist()) == (True, [2, 3])
    del back
    assert owner() is None


def test_legacy_capsules():
    data = np.arange(3)
    assert np.shares_memory(np.from_dlpack(tc.from_dlpack(Legacy(data))), data)
    assert np.shares_memory(np.from_dlpack(Legacy(tc.from_dlpack(data))), data)
    with pytest.raises(ValueError, match="read-only"):
        tc.from_dlpack(Legacy(data))[0] = 1


def test_a_capsule_is_used_once():
    producer, capsule = Legacy(np.arange(3)), np.arange(3).__dlpack__()
    producer.__dlpack__ = lambda **_: capsule
    tc.from_dlpack(producer)
    with pytest.raises(TypeError, match="unused DLPack capsule"):
        tc.from_dlpack(producer)


def test_any_device_can_be_asked_for_a_copy_on_the_cpu(device):
    x = tc.from_dlpack(np.arange(3), device=device)
    assert x.device == tc.from_dlpack(x).device == device
    np.testing.assert_array_equal(np.from_dlpack(x, device="cpu"), [0, 1, 2])
    np.from_dlpack(x, device="cpu", copy=True)[0] = 9
    assert x.tolist() == [0, 1, 2]
    if device.backend != "cpu":
        with pytest.raises(BufferError, match="copy is False"):
            np.from_dlpack(x, device="cpu", copy=False)
        with pytest.raises(ValueError, match="copy is False"):
            np.asarray(x, copy=False)


def assert_is_a_value(x):
    view = x[:]
    x += 1
    assert tc.all(x == view + 1)


def test_a_copy_leaves_its_source_a_value(device):
    x = tc.arange(3, device="cpu")
    result = tc.from_dlpack(x, device=device, copy=True if device == x.device else None)
    assert_is_a_value(x)
    assert (result.device, result.tolist()) == (device, [0, 1, 2])
    assert_is_a_value(result)


def test_a_refused_export_leaves_a_value():
    x = tc.arange(3, device="cpu")
    with pytest.raises(ValueError, match="copy is False"):
        np.asarray(x, dtype=np.int8, copy=False)
    assert_is_a_value(x)
    assert np.shares_memory(np.asarray(x, dtype=np.int64, copy=False), np.from_dlpack(x))


def test_the_protocol_names_the_exceptions():
    for missing in [(2, 1000), (1000, 0)]:
        with pytest.raises(BufferError):
            tc.arange(3).__dlpack__(dl_device=missing)
    for error in (AttributeError, TypeError):
        with pytest.raises(error, match="does not support DLPack"):
            tc.from_dlpack(3)


def test_a_long_chain_of_exchanges_is_released():
    run_python(
        "import tercet as tc\n"
        "x = tc.arange(3, device='cpu')\n"
        "for _ in range(100_000):\n"
        "    x = tc.from_dlpack(x)\n"
        "del x\n"
    )


def test_torch():
    torch = peer("torch")
    tensor = torch.arange(12, dtype=torch.bfloat16).reshape(3, 4).T[1:]
    x = tc.asarray(tensor)
    assert (x.dtype, x.tolist()) == (tc.bfloat16, tensor.tolist())
    back = torch.from_dlpack(x)
    assert (back.data_ptr(), back.stride()) == (tensor.data_ptr(), tensor.stride())
    assert torch.from_dlpack(tc.flip(tc.arange(3, device="cpu"))).tolist() == [2, 1, 0]


def test_jax():
    jax = peer("jax")
    original = jax.device_put(np.arange(6, dtype=np.float32), jax.devices("cpu")[0])
    x = tc.from_dlpack(original)
    assert np.from_dlpack(x).ctypes.data == original.unsafe_buffer_pointer()
    assert jax.numpy.from_dlpack(x * 2).tolist() == [0, 2, 4, 6, 8, 10]
    with pytest.raises(ValueError, match="read-only"):
        x += 1
    assert original.tolist() == [0, 1, 2, 3, 4, 5]
