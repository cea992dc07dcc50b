"""Arrays as Python objects: making them, converting them, and writing to them."""

import array
import copy
import operator
import sys
import weakref

import numpy as np
import pytest
from support import DTYPES, PHOTO, assert_same, draw, supported

import tercet as tc


@pytest.mark.parametrize(
    ("data", "dtype"),
    [
        (True, "bool"),
        (-3, "int64"),
        ([], "float32"),
        ([[], []], "float32"),
        ([[1, 2.5], (True, 4)], "float32"),
        ([1, 2j], "complex64"),
        ([2**64 - 1], "uint64"),
        (range(4), "int64"),
        (np.float64(0.1), "float64"),
        ([np.int8(1), np.int8(2)], "int8"),
        (array.array("h", [1, 2]), "int16"),
        (np.arange(3, dtype=">i4"), "int32"),
        (np.zeros(3, "i1,f4")["f1"], "float32"),
        (np.arange(6.0).reshape(2, 3)[::-1].T, "float64"),
    ],
)
def test_asarray_chooses_the_dtype(data, dtype):
    assert_same(tc.asarray(data), np.asarray(data, dtype))


def test_asarray_rounds_once_and_checks_ranges():
    assert tc.asarray(0.1, tc.float64).item() == 0.1
    assert tc.asarray([2**63 - 1, 1.9], tc.int64).tolist() == [2**63 - 1, 1]
    assert tc.asarray(2**70, tc.float32).item() == 2**70
    for data, dtype in [(256, tc.uint8), (-1, tc.uint64), (2**64, None), (tc.nan, tc.int8)]:
        with pytest.raises(ValueError, match="out of range"):
            tc.asarray([data], dtype)


def test_asarray_stacks_arrays(on, device):
    x = tc.asarray([[on(np.int8([1, 2]))], [on(np.int8([3, 4]))]])
    assert x.device == device
    assert_same(x, np.int8([[[1, 2]], [[3, 4]]]))


def test_asarray_checks_the_range_of_numpy_scalars():
    assert_same(tc.asarray([np.int64(255), 1], tc.uint8), np.uint8([255, 1]))
    for data in ([np.int64(300)], [np.int64(1), 300], [[np.int8(-1)]], [np.arange(1), [300]]):
        with pytest.raises(ValueError, match="out of range"):
            tc.asarray(data, tc.uint8)


def test_asarray_mixes_arrays_and_lists(on, device):
    row = np.arange(3)
    for data in ([on(row), [0, 1, 2]], [range(3), on(row)]):
        assert tc.asarray(data).device == device
        assert_same(tc.asarray(data), [row, row])
    for data in ([[0, 1, 2], row], [row, (0, 1, 2)]):
        assert_same(tc.asarray(data, device=device), [row, row])
    endless = [on(row)]
    endless.append(endless)
    with pytest.raises(ValueError, match="at most 8 dimensions"):
        tc.asarray(endless)


def test_asarray_copies_only_as_told():
    data = np.zeros(3, np.float32)
    shared, own = tc.asarray(data, copy=False), tc.asarray(data, copy=True)
    data[0] = 1
    assert (shared.tolist(), own.tolist()) == ([1, 0, 0], [0, 0, 0])
    assert tc.asarray(own) is tc.astype(own, tc.float32, copy=False) is own
    assert tc.astype(own, tc.float32) is not own
    for source, dtype in [([1], None), (data, tc.int8), (data.astype(">f4"), None)]:
        with pytest.raises(ValueError, match="copy is False"):
            tc.asarray(source, dtype, copy=False)


def test_only_new_arrays_go_to_the_default_device(device):
    before = tc.default_device()
    tc.set_default_device(str(device))
    try:
        assert tc.asarray([1]).device == tc.zeros(1).device == tc.default_device() == device
        assert str(tc.asarray(np.zeros(1)).device) == "cpu"
    finally:
        tc.set_default_device(before)


def test_every_dtype_makes_the_round_trip(device, on, rng):
    for name in supported(device, DTYPES):
        data = draw(rng, (2, 3), name)
        x = on(data)
        assert (x.shape, x.ndim, x.size, x.nbytes) == (data.shape, 2, 6, data.nbytes)
        assert (x.device, x.dtype, np.dtype(x.dtype)) == (device, getattr(tc, name), data.dtype)
        assert_same(x.T, data.T)
        assert_same(x.to_device("cpu"), data)
        assert x.tolist() == data.tolist()
        assert repr(x[1, 2].item()) == repr(data[1, 2].item())
    half = tc.asarray([1.5], tc.bfloat16, device)
    assert_same(half, np.float32([1.5]))
    assert half.item() == 1.5


def test_python_numbers(on):
    x = on(np.float32([0, 2.75]))
    assert (bool(x[0]), int(x[1]), float(x[1]), complex(x[1])) == (False, 2, 2.75, 2.75)
    assert "abc"[on(np.uint8(2))] == "c"
    assert f"{x[1]:.1f}" == "2.8"
    assert (len(x), [float(each) for each in x]) == (2, [0, 2.75])
    for convert, value in [(float, x), (operator.index, x[0]), (len, x[0]), (iter, x[0])]:
        with pytest.raises(TypeError):
            convert(value)
    with pytest.raises(ValueError, match="no truth value"):
        bool(x)


def test_python_protocols():
    x = tc.arange(1000)
    assert (3 in x, -1 in x, x == "text", x != "text") == (True, False, False, True)
    assert sys.getsizeof(x) > 8000
    assert weakref.ref(x)() is x
    with pytest.raises(TypeError, match="unhashable"):
        hash(x)


def test_a_list_is_no_operand_of_a_comparison():
    x = tc.asarray([1, 2, 3])
    for compare in (operator.eq, operator.ne):
        for pair in [(x, [1, 2, 3]), ((1, 2, 3), x), (x, range(1, 4))]:
            with pytest.raises(TypeError, match="must be a Tercet array or a number"):
                compare(*pair)


def test_text():
    x = tc.asarray([[1, 2], [3, 4]], tc.uint8, "cpu")
    assert str(x) == repr(x) == "Array([[1, 2],\n       [3, 4]], dtype=uint8)"
    assert (repr(x.dtype), repr(x.device)) == ("tercet.uint8", "tercet.Device('cpu')")


def test_text_takes_options():
    x = tc.arange(9) / 7
    assert "0.143" in tc.to_string(x, precision=3)
    assert "0.1428" not in tc.to_string(x, precision=3)
    assert tc.to_string(x, threshold=8, edge_items=1).count("...") == 1
    assert tc.to_string(x, line_width=20).count("\n") > repr(x).count("\n")


def test_a_write_changes_one_object(on):
    x = on(np.int32([1, 2, 3]))
    alias, view, pending, copies = x, x[:2], x + 1, [copy.copy(x), copy.deepcopy(x)]
    exported = np.asarray(x)
    x[0] = 7
    x += 1
    view[1] = 0
    assert alias.tolist() == [8, 3, 4]
    assert (view.tolist(), pending.tolist()) == ([1, 0], [2, 3, 4])
    assert [each.tolist() for each in [*copies, exported]] == [[1, 2, 3]] * 3
    tc.copy_into(x, tc.asarray(5.5))
    assert alias.tolist() == [5, 5, 5]


def test_numpy_functions_run_in_tercet_or_on_copies(device, on):
    data = np.float32([[1, 4], [9, 16]])
    x = on(data)
    for call in (np.sqrt, np.transpose, np.zeros_like, data.__add__, lambda a: np.sum(a, 0)):
        result = call(x)
        assert result.device == device
        assert_same(result, call(data))
    assert np.median(x) == 6.5
    assert np.add.reduce(x).tolist() == [10, 20]
    with pytest.raises(ValueError, match="read-only"):
        np.copyto(x, data)
    alias = x
    x -= data
    assert alias.tolist() == [[0, 0], [0, 0]]


def test_numpy_takes_the_arguments_that_tercet_does_not(on):
    data = np.arange(6).reshape(2, 3)
    for call in (
        lambda a: np.concatenate([a, [[1, 2, 3]]]),
        np.concatenate,
        np.stack,
        lambda a: np.where([True, False, True], a, 0),
        lambda a: np.where(a, a, [7, 8, 9]),
        lambda a: np.full_like(a, [1, 2, 3]),
        lambda a: np.full_like(a, np.arange(3)),
        lambda a: np.take(a, [2, 0], axis=1),
        lambda a: np.clip(a, [1, 2, 3], 4),
        lambda a: np.clip(a > 2, False, True),
    ):
        np.testing.assert_array_equal(call(on(data)), call(data), strict=True)


def test_numpy_arguments_reach_tercet(on):
    data = np.arange(6, dtype=np.uint8).reshape(2, 3)
    for call in (
        lambda a: np.where(np.True_, a, 0),
        lambda a: np.transpose(a, np.array([1, 0])),
        lambda a: np.reshape(a, np.array([3, 2])),
        lambda a: np.sum(a, np.int64(1)),
        lambda a: np.full_like(a, np.int64(7)),
        lambda a: np.take(a, np.array([2, -3]), axis=1),
        lambda a: np.clip(a, np.int16(300), None),
        lambda a: np.add(a * 50, a * 50, dtype=np.int16),
    ):
        assert_same(call(on(data)), call(data))


def test_files(device, on, rng, tmp_path):
    data = draw(rng, (3, 4))
    tc.save(tmp_path / "one.npy", on(data).T)
    np.testing.assert_array_equal(np.load(tmp_path / "one.npy"), data.T)
    assert_same(tc.load(bytes(tmp_path / "one.npy"), device), data.T)
    tc.save(str(tmp_path / "two.npz"), {"é": on(data), "b": on(data > 0)}, compress=True)
    np.testing.assert_array_equal(np.load(tmp_path / "two.npz")["é"], data)
    loaded = tc.load(tmp_path / "two.npz", device)
    assert (list(loaded), loaded["b"].device) == (["é", "b"], device)


def test_features_can_be_indexed_and_built():
    features = tc.sift(tc.read_image(PHOTO)[:, :200, :200], upscale=False)
    large = features[features.scale > 3]
    assert 0 < len(large) < len(features)
    assert_same(large.descriptors, features.descriptors.numpy()[features.scale.numpy() > 3])
    assert_same(features[-1].xy, features.xy.numpy()[-1:])
    with pytest.raises(ValueError, match="scale must have shape"):
        tc.Features(features.xy, large.scale, large.angle, large.response, large.descriptors)
