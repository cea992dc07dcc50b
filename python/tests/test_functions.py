"""The other general functions, against NumPy on random arguments."""

import numpy as np
import pytest
from support import assert_same, draw, draw_shape

import tercet as tc

CASES = 12


def draw_axis(rng, x):
    return int(rng.integers(-x.ndim, x.ndim))


def draw_axes(rng, x):
    axes = tuple(rng.permutation(x.ndim)[: rng.integers(1, x.ndim + 1)].tolist())
    return [None, axes[0], axes][rng.integers(3)]


def compare(name, on, *arguments, rtol=0, atol=0, **options):
    """Calls the function of that name in both libraries."""

    def moved(value):
        if isinstance(value, list):
            return [moved(each) for each in value]
        return on(value) if isinstance(value, np.ndarray) else value

    actual = getattr(tc, name)(*map(moved, arguments), **{k: moved(v) for k, v in options.items()})
    expected = getattr(np, name)(*arguments, **options)
    if isinstance(actual, tc.Array):
        actual, expected = [actual], [expected]
    for ours, theirs in zip(actual, expected, strict=True):
        assert_same(ours, theirs, (name, options), rtol=rtol, atol=atol)


def test_creation(device):
    def check(name, *arguments, dtype="float32", **options):
        ours = getattr(tc, name)(*arguments, dtype=getattr(tc, dtype), device=device, **options)
        assert ours.device == device
        assert_same(ours, getattr(np, name)(*arguments, dtype=dtype, **options), name)

    check("zeros", (2, 0, 3))
    check("ones", 3, dtype="uint16")
    check("full", (2, 3), -7, dtype="int8")
    check("arange", 7, dtype="int32")
    check("arange", 5, -3, -2)
    check("linspace", 0, 2, 8, endpoint=False)
    check("eye", 3, 5, k=1)
    assert tc.empty((2, 3), device=device).shape == (2, 3)


def test_creation_from_arrays(on, rng):
    x = draw(rng, (2, 4, 5), "int16")
    compare("zeros_like", on, x)
    compare("ones_like", on, x)
    compare("full_like", on, x, 9)
    compare("tril", on, x, k=1)
    compare("triu", on, x, k=-1)
    compare("meshgrid", on, x[0, 0], x[0, :, 0])
    compare("meshgrid", on, x[0, 0], x[0, :, 0], indexing="ij")
    assert tc.empty_like(on(x), dtype=tc.bool).dtype is tc.bool


def test_shapes(on, rng):
    for _ in range(CASES):
        x = draw(rng, draw_shape(rng, 2), "int32")
        axis = draw_axis(rng, x)
        compare("reshape", on, x, (-1, x.shape[0]))
        compare("permute_dims", on, x, tuple(rng.permutation(x.ndim)))
        compare("matrix_transpose", on, x)
        compare("moveaxis", on, x, axis, draw_axis(rng, x))
        compare("expand_dims", on, x, axis=axis)
        compare("squeeze", on, x[:1], axis=0)
        compare("flip", on, x, axis=draw_axes(rng, x))
        compare("broadcast_to", on, x[:1], (2, *x.shape))
        compare("broadcast_arrays", on, x, x[0])
        compare("unstack", on, x, axis=axis)
        compare("concat", on, [x, ~x], axis=[axis, None][rng.integers(2)])
        compare("stack", on, [x, ~x], axis=axis)
        compare("tile", on, x, (2, 3))
        compare("repeat", on, x, 2, axis=axis)
        compare("repeat", on, x, rng.integers(0, 3, x.shape[axis]), axis=axis)
        compare("roll", on, x, int(rng.integers(-9, 9)), axis=draw_axes(rng, x))
        compare("take", on, x, rng.integers(0, x.shape[axis], 4), axis=axis)
        compare("take_along_axis", on, x, rng.integers(0, x.shape[axis], x.shape), axis=axis)
    compare("diff", on, x, axis=0, n=2, prepend=x[:1], append=~x)


@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "symmetric", "wrap"])
def test_pad(on, rng, mode):
    x = draw(rng, (2, 4, 5))
    for widths in (1, (2, 1), [(0, 0), (2, 2), (0, 3)]):
        assert_same(tc.pad(on(x), widths, mode), np.pad(x, widths, mode))


def test_pad_broadcasts_its_widths(on, rng):
    x = draw(rng, (2, 4, 5))
    for widths in (1, (1,), (1, 2), ((1, 2),), ((1,),), ((1,), (0,), (2,)), [np.array([1, 2])] * 3):
        for given in (widths, np.array(widths)):
            assert_same(tc.pad(on(x), given), np.pad(x, widths), widths)
    for widths in ((), (1, 2, 3), ((1, 2),) * 2, ((1,), (1, 2), (1, 2))):
        with pytest.raises(ValueError, match="pad"):
            tc.pad(on(x), widths)


def test_reshape_refuses_to_copy_exactly_when_numpy_does(rng):
    outcomes = set()
    for _ in range(200):
        key = tuple(slice(None, None, int(step)) for step in rng.choice([1, 1, 1, 2, -1], 3))
        axes = [(0, 1, 2), (0, 1, 2), (1, 0, 2), (2, 1, 0)][rng.integers(4)]
        view = np.zeros((4, 2, 8))[key].transpose(axes)
        x = tc.permute_dims(tc.zeros((4, 2, 8))[key], axes)
        shape = [(-1,), (2, -1), (-1, 2), (2, 2, -1), (1, -1, 4)][rng.integers(5)]
        is_view = np.shares_memory(view, view.reshape(shape))
        outcomes.add(is_view)
        if is_view:
            tc.reshape(x, shape, copy=False)
        else:
            with pytest.raises(ValueError, match="needs a copy"):
                tc.reshape(x, shape, copy=False)
    assert outcomes == {True, False}


def test_reductions(on, rng):
    for _ in range(CASES):
        x = draw(rng, draw_shape(rng))
        whole = (3 * x).astype(np.int32)
        options = {"axis": draw_axes(rng, x), "keepdims": bool(rng.integers(2))}
        for name in ("sum", "prod", "min", "max", "any", "all", "count_nonzero"):
            compare(name, on, whole, **options)
        for name in ("mean", "var", "std"):  # A few roundings of numbers near 1, on each side.
            compare(name, on, x, rtol=1e-6, atol=1e-6, **options)
        for name in ("argmin", "argmax"):
            compare(name, on, whole, axis=draw_axis(rng, x), keepdims=options["keepdims"])
        for name in ("cumulative_sum", "cumulative_prod"):
            compare(name, on, whole, axis=draw_axis(rng, x), include_initial=options["keepdims"])
        compare("nonzero", on, whole)
    compare("var", on, draw(rng, 9), correction=1, rtol=1e-6)
    assert tc.sum(on(whole), dtype=tc.int16).dtype is tc.int16


def test_sorting_and_searching(on, rng):
    for _ in range(CASES):
        x = rng.integers(-4, 5, draw_shape(rng), np.int32)
        axis = draw_axis(rng, x)
        compare("sort", on, x, axis=axis)
        compare("argsort", on, x, axis=axis, stable=True)
        compare("searchsorted", on, np.sort(x, None), x, side=str(rng.choice(["left", "right"])))
        compare("searchsorted", on, x.ravel(), x, sorter=np.argsort(x, None))
        for name in ("unique_all", "unique_counts", "unique_inverse"):
            compare(name, on, x)
        assert_same(tc.unique_values(on(x)), np.unique(x))
        order = np.argsort(-x, stable=True)
        assert_same(tc.argsort(on(x), descending=True), order)
        assert_same(tc.top_k(on(x), 1).indices, order[..., :1])
        assert_same(tc.top_k(on(x), 1, axis=0, largest=False).values, x.min(0, keepdims=True))


def test_products(on, rng):
    for _ in range(CASES):
        m, k, n = rng.integers(1, 20, 3)
        # Small whole numbers, whose sums are exact in any order.
        a, b = (rng.integers(-9, 9, shape).astype(np.float32) for shape in [(2, m, k), (k, n)])
        compare("matmul", on, a, b)
        compare("vecdot", on, a, b[:, 0])
        compare("tensordot", on, a, b, axes=1)
        compare("tensordot", on, b, a, axes=((0,), (2,)))


def draw_key(rng, shape):
    def subscript(extent):
        bounds = [None if rng.random() < 0.3 else int(rng.integers(-8, 8)) for _ in range(2)]
        return [
            int(rng.integers(-extent, extent)),
            slice(*bounds, int(rng.choice([1, 2, -1, -3]))),
            slice(None),
            rng.integers(-extent, extent, 1),
        ][rng.integers(4)]

    if rng.random() < 0.2:
        return (draw(rng, shape[: rng.integers(1, len(shape) + 1)], "bool"),)
    count = rng.integers(len(shape) + 1)
    if rng.random() < 0.3:
        return (..., None, *map(subscript, shape[count:]))
    return tuple(map(subscript, shape[:count]))


def test_indexing_and_assignment(on, rng):
    for _ in range(10 * CASES):
        expected = draw(rng, draw_shape(rng), "int32")
        key = draw_key(rng, expected.shape)
        x = on(expected)
        ours = tuple(on(each) if isinstance(each, np.ndarray) else each for each in key)
        assert_same(x[ours], expected[key], key)
        x[ours] = on(values := draw(rng, expected[key].shape, "int32"))
        expected[key] = values
        assert_same(x, expected, key)


def test_indexing_with_lists_numpy_and_huge_numbers(on):
    data = np.arange(12).reshape(3, 4)
    x = on(data)
    keys = [[2, 0], [], [True, False, True], (np.int8(1), np.array([3, 3])), True, data > 4]
    for key in [*keys, slice(-(10**30), 10**30), slice(None, None, -(10**30))]:
        assert_same(x[key], data[key], key)
    x[0], x[1, :2], x[2] = [9, 8, 7, 6], np.array([5, 4]), np.int8(3)
    assert x.tolist() == [[9, 8, 7, 6], [5, 4, 6, 7], [3, 3, 3, 3]]


@pytest.mark.parametrize("take", [tc.take, tc.take_along_axis])
def test_an_unchecked_index_gives_zero(on, take):
    x, indices = on(np.array([5, 6])), on(np.array([1, 2]))
    assert take(x, indices, checked=False).tolist() == [6, 0]
    with pytest.raises(IndexError):
        take(x, indices)


def test_random_numbers(device):
    uniform = tc.random.uniform((50, 80), 2, 5, seed=1, device=device)
    assert_same(uniform, tc.random.uniform((50, 80), 2, 5, seed=1, device="cpu").numpy())
    assert 2 <= uniform.numpy().min() < 2.1 < 4.9 < uniform.numpy().max() < 5
    normal = tc.random.normal(10_000, 3, 0.5, seed=2**64 - 1, device=device).numpy()
    assert (normal.mean(), normal.std()) == pytest.approx((3, 0.5), abs=0.02)  # 4 standard errors.
    dice = tc.random.integers(500, 1, 6, endpoint=True, seed=3, dtype=tc.uint8, device=device)
    assert_same(tc.unique_values(dice), np.arange(1, 7, dtype=np.uint8))
    assert tc.random.uniform(8).tolist() != tc.random.uniform(8).tolist()
