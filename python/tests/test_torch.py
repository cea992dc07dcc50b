"""The image ops, against PyTorch and torchvision on random arguments."""

import numpy as np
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
