"""Pooling and its gradients, against PyTorch on random geometry, layouts and dtypes."""

import numpy as np
import pytest
from support import assert_same, draw, peer, supported

import tercet as tc

torch = peer("torch")
F = torch.nn.functional

# Results below 16 round once to the dtype, after a short sum in at least float32.
TOLERANCES = {"float16": 2**-8, "float32": 1e-5, "float64": 1e-13}


@pytest.fixture
def dtypes(device):
    """OpenCL compiles a program for each dtype and window, so the C++ suite has the rest."""
    return ["float32"] if device.backend == "opencl" else supported(device, TOLERANCES)


@pytest.fixture
def laid_out(on, rng):
    """Copies [N, C, H, W] data to the device, with its axes stored in some order."""

    def place(data):
        order = [(0, 1, 2, 3), (0, 2, 3, 1), (0, 1, 3, 2)][rng.integers(3)]
        stored = on(np.ascontiguousarray(np.asarray(data).transpose(order)))
        return tc.permute_dims(stored, tuple(np.argsort(order).tolist()))

    return place


def pair(rng, least, most):
    return tuple(rng.integers(least, most + 1, 2).tolist())


def draw_cases(rng, dtypes):
    windows = [((2, 2), 2), ((3, 3), 2), ((3, 3), 1), ((7, 17), (7, 17))]
    windows += [(pair(rng, 1, 8), pair(rng, 1, 4)) for _ in range(12)]
    for dtype in dtypes:
        for size, stride in windows:
            padding = tuple(int(rng.integers(side // 2 + 1)) for side in size)
            options = {"stride": stride, "padding": padding, "ceil_mode": bool(rng.integers(2))}
            yield draw(rng, (*pair(rng, 1, 3), *pair(rng, 35, 70)), dtype), size, options


def differentiate(function, x, rng):
    """PyTorch's outputs in float64, a random gradient of the first, and that of x."""
    wide = torch.tensor(x, dtype=torch.float64, requires_grad=True)
    values, *rest = function(wide)
    grad = draw(rng, values.shape, x.dtype)
    values.backward(torch.tensor(grad, dtype=torch.float64))
    return values.detach().numpy().astype(x.dtype), *rest, grad, wide.grad.numpy().astype(x.dtype)


def assert_close(actual, expected, note):
    tolerance = TOLERANCES[expected.dtype.name]
    assert_same(actual, expected, note, rtol=tolerance, atol=tolerance)


def test_max_pool(laid_out, rng, dtypes):
    for x, size, options in draw_cases(rng, dtypes):
        options["dilation"] = pair(rng, 1, 2) if size[0] != size[1] else 1
        note = (x.shape, size, options)
        values, indices, grad, grad_x = differentiate(
            lambda wide, size=size, options=options: F.max_pool2d(
                wide, size, **options, return_indices=True
            ),
            x.round(),
            rng,
        )
        ours = tc.max_pool2d_with_argmax(laid_out(x.round()), size, **options)
        assert_same(ours[0], values, note)
        assert_same(ours[1], indices, note)
        actual = tc.max_pool2d_backward(laid_out(grad), laid_out(indices), x.shape, size, **options)
        assert_close(actual, grad_x, note)


def test_avg_pool(laid_out, rng, dtypes):
    for x, size, options in draw_cases(rng, dtypes):
        options["count_include_pad"] = bool(rng.integers(2))
        note = (x.shape, size, options)
        means, grad, grad_x = differentiate(
            lambda wide, size=size, options=options: [F.avg_pool2d(wide, size, **options)], x, rng
        )
        assert_close(tc.avg_pool2d(laid_out(x), size, **options), means, note)
        assert_close(tc.avg_pool2d_backward(laid_out(grad), x.shape, size, **options), grad_x, note)


def test_adaptive_max_pool(laid_out, rng, dtypes):
    for x, _, _ in draw_cases(rng, dtypes):
        size = pair(rng, 1, int(rng.choice([1, 4, 20, 90])))
        note = (x.shape, size)
        values, indices, grad, grad_x = differentiate(
            lambda wide, size=size: F.adaptive_max_pool2d(wide, size, return_indices=True),
            x.round(),
            rng,
        )
        assert_same(tc.adaptive_max_pool2d(laid_out(x.round()), size), values, note)
        ours = tc.adaptive_max_pool2d_with_argmax(laid_out(x.round()), size, tc.int32)
        assert_same(ours[0], values, note)
        assert_same(ours[1], indices.int(), note)
        assert_close(
            tc.adaptive_max_pool2d_backward(laid_out(grad), ours[1], x.shape), grad_x, note
        )


def test_global_pooling(on, rng):
    for shape in [(3, 50, 7, 7), (1, 2, 300, 401)]:
        x = draw(rng, shape).round()
        values, indices = F.adaptive_max_pool2d(torch.tensor(x), 1, return_indices=True)
        ours = tc.adaptive_max_pool2d_with_argmax(on(x), 1)
        assert_same(ours[0], values)
        assert_same(ours[1], indices)
        assert_close(tc.avg_pool2d(on(x), shape[2:]), x.mean((2, 3), keepdims=True), shape)


def test_max_unpool(laid_out, rng, dtypes):
    for x, size, options in draw_cases(rng, dtypes):
        values, indices = F.max_pool2d(torch.tensor(x), size, **options, return_indices=True)
        planes = torch.zeros(x.shape, dtype=values.dtype).flatten(2)
        expected = planes.scatter(2, indices.flatten(2), values.flatten(2)).view(x.shape)
        assert_same(tc.max_unpool2d(laid_out(values), laid_out(indices), x.shape[2:]), expected)
    values, indices = F.max_pool2d(torch.tensor(x), 2, return_indices=True)
    expected = F.max_unpool2d(values, indices, 2, output_size=x.shape[2:])
    assert_same(tc.max_unpool2d(laid_out(values), laid_out(indices), x.shape[2:]), expected)


def test_uneven_padding_and_dilation(on, rng):
    x = draw(rng, (2, 3, 11, 13))
    taps = F.unfold(F.pad(torch.tensor(x), (2, 3, 0, 1)), 3, dilation=2).unflatten(1, (3, 9))
    actual = tc.avg_pool2d(on(x), 3, 1, ((0, 1), (2, 3)), dilation=2)
    assert_close(actual, taps.mean(2).view(2, 3, 8, 14).numpy(), "")
