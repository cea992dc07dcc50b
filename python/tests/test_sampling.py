"""Sampling, against PyTorch and OpenCV on random geometry, layouts and dtypes."""

import numpy as np
import pytest
from support import PHOTO, assert_same, draw, peer, supported

import tercet as tc

torch = peer("torch")
F = torch.nn.functional

MODES = ["bilinear", "nearest", "bicubic"]
PADDINGS = ["zeros", "border", "reflection"]


def draw_cases(rng, device, mode):
    """Gives a dtype, images and options. OpenCL, which compiles each dtype anew, gets fewer."""
    dtypes = ["float32", "float64", "float16"]
    if device.backend == "opencl" and mode != "bilinear":
        dtypes = ["float32"]
    for dtype in supported(device, dtypes):
        for padding_mode in PADDINGS:
            for align_corners in [False, True]:
                shape = (rng.integers(1, 4), rng.choice([1, 2, 5]), *rng.integers(2, 25, 2))
                options = {"padding_mode": padding_mode, "align_corners": align_corners}
                yield dtype, draw(rng, shape, dtype), {"mode": mode, **options}


def in_any_layout(rng, on, data):
    axes = rng.permutation(data.ndim)
    return tc.permute_dims(on(data.transpose(axes)), np.argsort(axes).tolist())


def exact(data):
    return torch.tensor(data, dtype=torch.float64, requires_grad=True)


def assert_close(actual, expected, dtype, note, scale=1):
    """Allows for the sums of the working type, on values of about `scale`, and one rounding."""
    atol = 100 * scale * np.finfo(np.promote_types(dtype, "float32")).eps
    expected = expected.detach().numpy().astype(dtype)
    assert_same(actual, expected, note, rtol=np.finfo(dtype).eps, atol=atol)


@pytest.mark.parametrize("mode", MODES)
def test_grid_sample_and_its_gradients(device, on, rng, mode):
    for dtype, x, options in draw_cases(rng, device, mode):
        # Few bits make the coordinates exact, and odd ones keep them off the pixels' centres,
        # where the gradient jumps.
        steps = rng.integers(-200, 200, (len(x), *rng.integers(1, 10, 2), 2))
        grid = ((2 * steps + 1) / 256).astype(dtype)
        inputs = exact(x), exact(grid)
        expected = F.grid_sample(*inputs, **options)
        grad = draw(rng, tuple(expected.shape), dtype)
        expected.backward(exact(grad))

        arrays = [in_any_layout(rng, on, each) for each in (grad, x, grid)]
        assert_close(tc.grid_sample(*arrays[1:], **options), expected, dtype, options, 0.2)
        grad_x, grad_grid = tc.grid_sample_backward(*arrays, **options)
        assert_close(grad_x, inputs[0].grad, dtype, options)
        assert_close(grad_grid, inputs[1].grad, dtype, options, 4)  # Scaled by half a side.


@pytest.mark.parametrize("mode", MODES)
def test_spatial_transformer_and_its_gradients(device, on, rng, mode):
    for dtype, x, options in draw_cases(rng, device, mode):
        # As above: the sides make the output's coordinates exact, and the shift makes points odd.
        sides = 2 ** rng.integers(1, 4, 2) + options["align_corners"]
        size = (*x.shape[:2], *sides.tolist())
        theta = (rng.integers(-12, 13, (len(x), 2, 3)) / 8 + [0, 0, 1 / 256]).astype(dtype)
        inputs = exact(x), exact(theta)
        grid = F.affine_grid(inputs[1], size, options["align_corners"])
        expected = F.grid_sample(inputs[0], grid, **options)
        grad = draw(rng, size, dtype)
        expected.backward(exact(grad))

        arrays = [in_any_layout(rng, on, each) for each in (grad, x, theta)]
        assert_close(tc.spatial_transformer(*arrays[1:], size, **options), expected, dtype, options)
        grad_x, grad_theta = tc.spatial_transformer_backward(*arrays, **options)
        assert_close(grad_x, inputs[0].grad, dtype, options)
        assert_close(grad_theta, inputs[1].grad, dtype, options, 40)  # Of up to 81 points.


@pytest.mark.parametrize("align_corners", [False, True])
def test_affine_grid_and_its_gradient(on, rng, align_corners):
    for _ in range(10):
        theta, size = draw(rng, (2, 2, 3)), (2, 1, *rng.integers(2, 40, 2).tolist())
        matrices = exact(theta)
        expected = F.affine_grid(matrices, size, align_corners)
        grad = draw(rng, tuple(expected.shape))
        expected.backward(exact(grad))
        for given in (size, size[2:]):
            grid = tc.affine_grid(on(theta), given, align_corners)
            assert_close(grid, expected, "float32", size, 0.1)
        grad_theta = tc.affine_grid_backward(in_any_layout(rng, on, grad), align_corners)
        assert_close(grad_theta, matrices.grad, "float32", size, 4)


def test_a_gradient_that_is_not_needed_is_none(on, rng):
    x, grid, theta = (on(draw(rng, shape)) for shape in [(1, 2, 4, 5), (1, 4, 5, 2), (1, 2, 3)])
    for backward, points, flag in [
        (tc.grid_sample_backward, grid, "need_grad_grid"),
        (tc.spatial_transformer_backward, theta, "need_grad_theta"),
    ]:
        both = backward(x, x, points)
        grad_x, nothing = backward(x, x, points, **{flag: False})
        assert nothing is None
        assert_same(grad_x, both[0].numpy())
        nothing, grad_points = backward(x, x, points, need_grad_x=False)
        assert nothing is None
        assert_same(grad_points, both[1].numpy())
        assert backward(x, x, points, need_grad_x=False, **{flag: False}) == (None, None)


@pytest.mark.parametrize("mode", MODES)
def test_warp_perspective(device, on, rng, mode):
    cv2 = peer("cv2")
    flags = {"bilinear": cv2.INTER_LINEAR, "nearest": cv2.INTER_NEAREST, "bicubic": cv2.INTER_CUBIC}
    borders = [cv2.BORDER_CONSTANT, cv2.BORDER_REPLICATE, cv2.BORDER_REFLECT]
    photo = tc.read_image(PHOTO).numpy()[:, ::3, ::3]
    height, width = photo.shape[1:]
    corners = np.float32([[0, 0], [width, 0], [width, height], [0, height]])
    for padding_mode, border in zip(PADDINGS, borders, strict=True):
        moved = corners + rng.uniform(-30, 30, (4, 2)).astype(np.float32)
        homography = cv2.getPerspectiveTransform(corners, moved)
        size = tuple(rng.integers(100, 220, 2).tolist())
        expected = cv2.warpPerspective(
            photo.transpose(1, 2, 0), homography, size[::-1], flags=flags[mode], borderMode=border
        ).transpose(2, 0, 1)
        matrix = on(homography if device.has_float64 else homography.astype(np.float32))
        ours = tc.warp_perspective(in_any_layout(rng, on, photo), matrix, size, mode, padding_mode)
        assert (ours.shape, ours.dtype) == (expected.shape, tc.uint8)
        error = np.abs(ours.numpy().astype(int) - expected)
        if mode == "nearest":
            assert np.mean(error > 0) < 1e-3  # Rounding decides a point that is almost a tie.
        else:
            # OpenCV may round a position to 1/32 of a pixel, which an edge turns into levels.
            assert error.max() <= 8
            assert error.mean() < 0.2
