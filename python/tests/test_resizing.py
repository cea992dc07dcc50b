"""Resizing, adaptive averages and fold, against PyTorch on random arguments."""

from functools import partial

import numpy as np
import pytest
from support import assert_same, draw, peer, supported

import tercet as tc

torch = peer("torch")
F = torch.nn.functional

CASES = 12

OPTIONS = [
    {"mode": mode, "align_corners": align_corners, "antialias": antialias}
    for mode in ("bilinear", "bicubic")
    for align_corners in (False, True)
    for antialias in (False, True)
]


def pair(rng, least, most):
    return tuple(rng.integers(least, most + 1, 2).tolist())


def draw_dtype(rng, device, dtypes=("float16", "float32", "float64")):
    return str(rng.choice(supported(device, dtypes)))


def in_any_layout(on, rng, data):
    order = rng.permutation(data.ndim)
    stored = on(np.ascontiguousarray(data.transpose(order)))
    return tc.permute_dims(stored, tuple(np.argsort(order).tolist()))


def assert_rounded(actual, expected, dtype, note):
    """Against float64: a few roundings of the largest value in the sums, and one to the dtype."""
    expected = expected.detach().numpy()
    working = 1e-13 if dtype == "float64" else 2e-6
    tolerance = {"atol": working * max(np.abs(expected).max(), 4), "rtol": np.finfo(dtype).eps}
    assert_same(actual, expected.astype(dtype), note, **tolerance)


def check_both_passes(on, rng, dtype, forward, backward, theirs, least=1):
    x, size = draw(rng, (*pair(rng, 1, 3), *pair(rng, 1, 40)), dtype), pair(rng, least, 40)
    wide = torch.tensor(x, dtype=torch.float64, requires_grad=True)
    expected = theirs(wide, size)
    grad = draw(rng, tuple(expected.shape), dtype)
    expected.backward(torch.tensor(grad, dtype=torch.float64))
    note = (x.shape, size, dtype)
    assert_rounded(forward(in_any_layout(on, rng, x), size), expected, dtype, note)
    assert_rounded(backward(in_any_layout(on, rng, grad), x.shape), wide.grad, dtype, note)


@pytest.mark.parametrize("options", OPTIONS, ids=lambda options: str(list(options.values())))
def test_resize_and_its_gradient(device, on, rng, options):
    functions = [
        partial(each, **options) for each in (tc.resize, tc.resize_backward, F.interpolate)
    ]
    least = 2 if options["antialias"] else 1  # PyTorch then fills a single column with one value.
    for _ in range(CASES):
        check_both_passes(on, rng, draw_dtype(rng, device), *functions, least)


def test_nearest_and_its_gradient(device, on, rng):
    ours = [partial(each, mode="nearest") for each in (tc.resize, tc.resize_backward)]

    def theirs(x, size):
        return F.interpolate(x, size, mode="nearest-exact")

    for _ in range(CASES):
        check_both_passes(on, rng, draw_dtype(rng, device), *ours, theirs)


def test_adaptive_average_and_its_gradient(device, on, rng):
    functions = tc.adaptive_avg_pool2d, tc.adaptive_avg_pool2d_backward, F.adaptive_avg_pool2d
    for _ in range(2 * CASES):
        check_both_passes(on, rng, draw_dtype(rng, device), *functions)


@pytest.mark.parametrize("mode", ["bilinear", "bicubic"])
def test_bytes_are_rounded_and_saturated(on, rng, mode):
    for antialias in (False, True):
        x, size = draw(rng, (1, 3, *pair(rng, 2, 60)), "uint8"), pair(rng, 2, 60)
        wide = torch.tensor(x, dtype=torch.float64)
        expected = F.interpolate(wide, size, mode=mode, antialias=antialias).clamp(0, 255)
        actual = tc.resize(in_any_layout(on, rng, x), size, mode, antialias=antialias)
        assert actual.dtype is tc.uint8
        assert np.abs(actual.numpy() - expected.numpy()).max() < 0.501


def test_fold_and_wrap(device, on, rng):
    for _ in range(2 * CASES):
        size, window = pair(rng, 10, 24), pair(rng, 1, 4)
        options = {
            "stride": pair(rng, 1, 3),
            "padding": pair(rng, 0, 2),
            "dilation": pair(rng, 1, 3),
        }
        dtype = draw_dtype(rng, device)
        shape = F.unfold(torch.empty(2, 3, *size), window, **options).shape
        columns = draw(rng, tuple(shape), dtype)
        expected = F.fold(torch.tensor(columns, dtype=torch.float64), size, window, **options)
        note = (size, window, options)
        folded = tc.fold(in_any_layout(on, rng, columns), size, window, **options)
        assert_rounded(folded, expected, dtype, note)
        patches = columns.reshape(2, 3, -1, shape[-1]).swapaxes(-1, -2)
        wrapped = tc.wrap(in_any_layout(on, rng, patches), size, window, **options)
        assert_rounded(wrapped, expected, dtype, note)


def test_errors_name_the_argument():
    x = tc.zeros((2, 4, 4))
    with pytest.raises(ValueError, match=r"resize: mode .*'area'"):
        tc.resize(x, 2, "area")
    with pytest.raises(TypeError, match="fold: output_size"):
        tc.fold(x, 2.5, 2)
