"""The image ops, against PyTorch and torchvision on random arguments."""

import numpy as np
import pytest
from support import assert_same, draw, peer

import tercet as tc

torch = peer("torch")
F = torch.nn.functional

CASES = 15


def pair(rng, least, most):
    return tuple(rng.integers(least, most + 1, 2).tolist())


def draw_images(rng, least_side=10):
    return draw(rng, (*pair(rng, 1, 3), *pair(rng, least_side, 24)))


def draw_window(rng):
    size = pair(rng, 1, 4)
    padding = tuple(int(rng.integers(side // 2 + 1)) for side in size)
    return size, {"stride": pair(rng, 1, 3), "padding": padding, "dilation": pair(rng, 1, 3)}


def test_unfold_and_unwrap(on, rng):
    for _ in range(CASES):
        x, (size, options) = draw_images(rng), draw_window(rng)
        columns = F.unfold(torch.tensor(x), size, **options)
        assert_same(tc.unfold(on(x), size, **options), columns, (size, options))
        rows = columns.unflatten(1, (x.shape[1], -1)).mT
        assert_same(tc.unwrap(on(x), size, **options), rows, (size, options))


def test_uneven_padding(on, rng):
    x = draw_images(rng)
    expected = F.unfold(F.pad(torch.tensor(x), (2, 3, 0, 1)), 3)
    assert_same(tc.unfold(on(x), 3, padding=((0, 1), (2, 3))), expected)


def test_max_pool(on, rng):
    for _ in range(CASES):
        x, (size, options) = draw_images(rng).round(), draw_window(rng)  # Rounding makes ties.
        options["ceil_mode"] = bool(rng.integers(2))
        values, indices = F.max_pool2d(torch.tensor(x), size, **options, return_indices=True)
        assert_same(tc.max_pool2d(on(x), size, **options), values, (size, options))
        ours = tc.max_pool2d_with_argmax(on(x), size, **options)
        assert_same(ours[0], values, (size, options))
        assert_same(ours[1], indices, (size, options))
    assert_same(tc.max_pool2d(on(x), 2), F.max_pool2d(torch.tensor(x), 2))
    assert tc.max_pool2d_with_argmax(on(x), 2, index_dtype=tc.int32)[1].dtype is tc.int32


def test_conv2d(on, rng):
    for _ in range(CASES):
        (size, options), groups = draw_window(rng), int(rng.integers(1, 3))
        shapes = [(2, 3 * groups, 12, 15), (2 * groups, 3, *size), (2 * groups,)]
        # Small whole numbers, whose sums are exact in any order.
        arrays = [rng.integers(-5, 6, shape).astype(np.float32) for shape in shapes]
        expected = F.conv2d(*map(torch.tensor, arrays), groups=groups, **options)
        assert_same(tc.conv2d(*map(on, arrays), groups=groups, **options), expected, options)


def test_roi_pool(on, rng):
    roi_pool = peer("torchvision.ops").roi_pool
    for _ in range(CASES):
        x, size, scale = draw_images(rng), pair(rng, 1, 7), float(rng.choice([1, 0.5, 0.25]))
        corners = np.sort(rng.uniform(-4, 30, (9, 2, 2)), axis=1).reshape(9, 4) / scale
        rois = np.column_stack([rng.integers(len(x), size=9), corners]).astype(np.float32)
        values, argmax = tc.roi_pool(on(x), on(rois), size, scale)
        assert_same(values, roi_pool(torch.tensor(x), torch.tensor(rois), size, scale))
        expected = torch.ops.torchvision.roi_pool(torch.tensor(x), torch.tensor(rois), scale, *size)
        assert_same(argmax, expected[1])


@pytest.mark.parametrize("padding_mode", ["zeros", "border", "reflection"])
@pytest.mark.parametrize("align_corners", [False, True])
def test_grid_sample_and_its_gradients(on, rng, padding_mode, align_corners):
    options = {"padding_mode": padding_mode, "align_corners": align_corners}
    for _ in range(CASES // 3):
        x = draw_images(rng, least_side=2)
        # Few bits make the coordinates exact, and odd ones keep them off the pixels' centres,
        # where the gradient jumps.
        steps = rng.integers(-200, 200, (len(x), *pair(rng, 1, 9), 2))
        grid = ((2 * steps + 1) / 256).astype(np.float32)
        inputs = [torch.tensor(each, requires_grad=True) for each in (x, grid)]
        expected = F.grid_sample(*inputs, **options)
        grad = draw(rng, tuple(expected.shape))
        expected.backward(torch.tensor(grad))

        assert_same(tc.grid_sample(on(x), on(grid), **options), expected.detach(), atol=2e-6)
        grad_x, grad_grid = tc.grid_sample_backward(on(grad), on(x), on(grid), **options)
        assert_same(grad_x, inputs[0].grad, atol=1e-5)  # Sums of up to 81 terms.
        assert_same(grad_grid, inputs[1].grad, atol=5e-5)  # Scaled by half a side, up to 12.


@pytest.mark.parametrize("align_corners", [False, True])
def test_affine_grid(on, rng, align_corners):
    for _ in range(CASES):
        theta, size = draw(rng, (2, 2, 3)), (2, 1, *pair(rng, 2, 20))
        expected = F.affine_grid(torch.tensor(theta), size, align_corners)
        assert_same(tc.affine_grid(on(theta), size, align_corners), expected, atol=2e-6)
        assert_same(tc.affine_grid(on(theta), size[2:], align_corners), expected, atol=2e-6)
