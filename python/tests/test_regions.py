"""The ROI ops and nms, against torchvision on random arguments."""

import numpy as np
import pytest
from support import assert_same, draw, peer, supported

import tercet as tc

torch = peer("torch")
ops = peer("torchvision.ops")

CASES = 12
TOLERANCES = {"float16": 2e-3, "float32": 1e-4, "float64": 1e-12}


def draw_case(rng, dtype):
    """Images, boxes that may reach outside them, an output size and a scale."""
    x = draw(rng, (rng.integers(1, 4), rng.choice([1, 3, 8, 20]), *rng.integers(1, 40, 2)), dtype)
    count, scale, sides = rng.integers(1, 12), float(rng.choice([1, 0.3, 1 / 16])), x.shape[:1:-1]
    starts = rng.uniform(-0.2, 1, (count, 2)) * sides / scale
    ends = starts + rng.uniform(0, 0.9, (count, 2)) * sides / scale
    rois = np.column_stack([rng.integers(len(x), size=count), starts, ends]).astype(dtype)
    return x, rois, tuple(rng.integers(1, 11, 2).tolist()), scale


def in_any_layout(on, rng, data):
    order = [(0, 1, 2, 3), (0, 2, 3, 1), (3, 2, 1, 0)][rng.integers(3)]
    stored = on(np.ascontiguousarray(data.transpose(order)))
    return tc.permute_dims(stored, tuple(np.argsort(order).tolist()))


def run_peer(op, rng, x, rois, *arguments):
    """The result, a gradient for it, and that of x. float16 is computed in float32, as ours is."""
    wide = np.promote_types(x.dtype, "float32")
    leaf = torch.tensor(x.astype(wide), requires_grad=True)
    result = op(leaf, torch.tensor(rois.astype(wide)), *arguments)
    grad = draw(rng, result.shape, x.dtype)
    result.backward(torch.tensor(grad.astype(wide)))
    return result.detach().numpy().astype(x.dtype), grad, leaf.grad.numpy().astype(x.dtype)


@pytest.fixture(params=TOLERANCES)
def dtype(request, device):
    if not supported(device, [request.param]):
        pytest.skip(f"the device has no {request.param}")
    return request.param


def test_roi_align(on, rng, dtype):
    near = {"rtol": TOLERANCES[dtype], "atol": TOLERANCES[dtype]}
    for _ in range(CASES):
        x, rois, size, scale = draw_case(rng, dtype)
        options = scale, int(rng.choice([-1, 0, 1, 2, 3, 10])), bool(rng.integers(2))
        values, grad, grad_x = run_peer(ops.roi_align, rng, x, rois, size, *options)
        ours = tc.roi_align(in_any_layout(on, rng, x), on(rois), size, *options)
        assert_same(ours, values, options, **near)
        ours = tc.roi_align_backward(in_any_layout(on, rng, grad), on(rois), x.shape, *options)
        assert_same(ours, grad_x, options, **near)


def test_roi_align_defaults(on, rng):
    x, rois, _, _ = draw_case(rng, "float32")
    values, grad, grad_x = run_peer(ops.roi_align, rng, x, rois, 3)
    assert_same(tc.roi_align(on(x), on(rois), 3), values, atol=1e-4)
    assert_same(tc.roi_align_backward(on(grad), on(rois), x.shape), grad_x, atol=1e-4)


def test_roi_pool(on, rng, dtype):
    near = {"rtol": TOLERANCES[dtype], "atol": TOLERANCES[dtype]}
    for _ in range(CASES):
        x, rois, size, scale = draw_case(rng, dtype)
        values, grad, grad_x = run_peer(ops.roi_pool, rng, x, rois, size, scale)
        ours, argmax = tc.roi_pool(in_any_layout(on, rng, x), on(rois), size, scale)
        assert_same(ours, values, (size, scale))
        ours = tc.roi_pool_backward(in_any_layout(on, rng, grad), on(rois), argmax, x.shape, scale)
        assert_same(ours, grad_x, (size, scale), **near)


def draw_boxes(rng, count, dtype="float32"):
    starts = rng.uniform(0, 100, (count, 2))
    return np.hstack([starts, starts + rng.uniform(-2, 40, (count, 2))]).astype(dtype)


def test_nms(on, rng, device):
    for dtype in supported(device, ["float32", "float64"]):
        for count in [0, 1, 100, 3000]:
            # Rounding makes tied scores, and overlaps that lie right at the threshold.
            boxes = draw_boxes(rng, count, dtype).round(rng.integers(2))
            scores = rng.random(count).round(2).astype(dtype)
            threshold = float(rng.choice([0, 0.1, 0.3, 0.5, 0.7]))
            expected = ops.nms(torch.tensor(boxes), torch.tensor(scores), threshold)
            assert_same(tc.nms(on(boxes), on(scores), threshold), expected, (count, threshold))
            assert_same(tc.nms(on(boxes), on(scores), threshold, max_output=7), expected[:7])


def test_nms_with_classes(on, rng):
    boxes, scores = draw_boxes(rng, 500).round(), rng.permutation(500).astype("float32")
    classes = rng.integers(5, size=500)
    expected = ops.batched_nms(*map(torch.tensor, (boxes, scores, classes)), 0.4)
    assert_same(tc.nms(on(boxes), on(scores), 0.4, classes=on(classes)), expected)


def test_nms_with_numbers_that_are_not_finite(on, rng):
    boxes, scores = draw_boxes(rng, 300), draw(rng, 300)
    for data in (boxes.reshape(-1), scores):
        data[rng.integers(300, size=30)] = rng.choice([np.nan, np.inf, -np.inf], 30)
    expected = ops.nms(torch.tensor(boxes), torch.tensor(scores), 0.2)
    assert_same(tc.nms(on(boxes), on(scores), 0.2), expected)
