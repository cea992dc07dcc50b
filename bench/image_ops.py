"""The image ops, each as a function of its input. Random tensors go to PyTorch's default device."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import cv2
import torch
import torchvision
from timing import Call
from torch.nn import functional
from trial import Op, Tensor

import tercet as tc

aten = torch.ops.aten

# On a wide image float32 coordinates are good to about 1e-4 pixels, and each library has its own.
SAMPLING_TOLERANCE = 3e-3
CV_MODES = {
    "nearest": cv2.INTER_NEAREST,
    "bilinear": cv2.INTER_LINEAR,
    "bicubic": cv2.INTER_CUBIC,
}


def noise(*shape: int, dtype: Any = torch.float32, channels_last: bool = False) -> Tensor:
    x = torch.rand(shape)
    x = (256 * x if dtype == torch.uint8 else x).to(dtype)
    return x.to(memory_format=torch.channels_last) if channels_last else x


def gradient_for(op: Op) -> Tensor:
    """Noise in the shape of the op's result, with the dtype and layout of its input."""
    x = op.inputs[0]
    result = op.torch(*(each.float() for each in op.inputs))
    shape = (result[0] if isinstance(result, tuple) else result).shape
    return noise(*shape, dtype=x.dtype, channels_last=len(shape) == 4 and not x.is_contiguous())


def unfold(x: Tensor, size: int, **window: Any) -> Op:
    return Op(
        [x],
        lambda x: tc.unfold(x, size, **window),
        lambda x: functional.unfold(x, size, **window),
        tolerance=0,
    )


def unwrap(x: Tensor, size: int, stride: int = 1, padding: int = 0) -> Op:
    def with_views(x: Tensor) -> Tensor:
        padded = functional.pad(x, [padding] * 4) if padding else x
        return padded.unfold(2, size, stride).unfold(3, size, stride).contiguous()

    return Op([x], lambda x: tc.unwrap(x, size, stride=stride, padding=padding), with_views)


def fold(x: Tensor, size: int, **window: Any) -> Op:
    plane = tuple(x.shape[2:])
    return Op(
        [gradient_for(unfold(x, size, **window))],
        lambda columns: tc.fold(columns, plane, size, **window),
        lambda columns: functional.fold(columns, plane, size, **window),
        images=0,
    )


def wrap(x: Tensor, size: int, **window: Any) -> Op:
    plane = tuple(x.shape[2:])
    return Op(
        [gradient_for(unwrap(x, size, **window)).flatten(4).flatten(2, 3)],
        lambda patches: tc.wrap(patches, plane, size, **window),
        lambda patches: functional.fold(patches.mT.flatten(1, 2), plane, size, **window),
        images=0,
    )


def max_pool(x: Tensor, *window: Any) -> Op:
    return Op([x], lambda x: tc.max_pool2d(x, *window), lambda x: functional.max_pool2d(x, *window))


def max_pool_argmax(x: Tensor, *window: Any) -> Op:
    return Op(
        [x],
        lambda x: tc.max_pool2d_with_argmax(x, *window),
        lambda x: functional.max_pool2d(x, *window, return_indices=True),
    )


def max_pool_backward(x: Tensor, size: int, stride: int, padding: int) -> Op:
    forward = max_pool_argmax(x, size, stride, padding)
    shape, window = tuple(x.shape), ([size] * 2, [stride] * 2, [padding] * 2, [1, 1], False)
    plain, last = x.contiguous(), x.to(memory_format=torch.channels_last)

    def backward(grad: Tensor, indices: Tensor) -> Tensor:
        like = (plain if grad.is_contiguous() else last).to(grad.dtype)
        return aten.max_pool2d_with_indices_backward(grad, like, *window, indices)

    return Op(
        [gradient_for(forward), forward.torch(x)[1]],
        lambda grad, indices: tc.max_pool2d_backward(grad, indices, shape, size, stride, padding),
        backward,
        images=2,
    )


def avg_pool(x: Tensor, *window: Any) -> Op:
    return Op([x], lambda x: tc.avg_pool2d(x, *window), lambda x: functional.avg_pool2d(x, *window))


def avg_pool_backward(x: Tensor, *window: Any) -> Op:
    shape, pairs = tuple(x.shape), [[each] * 2 for each in window]
    plain, last = x.contiguous(), x.to(memory_format=torch.channels_last)

    def backward(grad: Tensor) -> Tensor:
        like = (plain if grad.is_contiguous() else last).to(grad.dtype)
        return aten.avg_pool2d_backward(grad, like, *pairs, False, True, None)

    return Op(
        [gradient_for(avg_pool(x, *window))],
        lambda grad: tc.avg_pool2d_backward(grad, shape, *window),
        backward,
    )


def adaptive_avg_pool(x: Tensor, size: int) -> Op:
    return Op(
        [x],
        lambda x: tc.adaptive_avg_pool2d(x, size),
        lambda x: functional.adaptive_avg_pool2d(x, size),
    )


def adaptive_max_pool(x: Tensor, size: int) -> Op:
    return Op(
        [x],
        lambda x: tc.adaptive_max_pool2d_with_argmax(x, size),
        lambda x: functional.adaptive_max_pool2d(x, size, return_indices=True),
    )


def boxes_on(x: Tensor, count: int, extent: float = 1) -> Tensor:
    """Each takes 5 to 50% of a side of the image, or of the part that `extent` leaves of it."""
    sides = extent * torch.tensor([x.shape[3], x.shape[2]])
    size = (0.05 + 0.45 * torch.rand(count, 2)) * sides
    corner = torch.rand(count, 2) * (sides - size)
    return torch.cat([torch.arange(count)[:, None] % len(x), corner, corner + size], dim=1)


def roi_pool(x: Tensor, count: int, extent: float = 1) -> Op:
    return Op(
        [x, boxes_on(x, count, extent)],
        lambda x, rois: tc.roi_pool(x, rois, 7),
        lambda x, rois: torch.ops.torchvision.roi_pool(x, rois.to(x.dtype), 1.0, 7, 7),
    )


def roi_pool_backward(x: Tensor, count: int, extent: float = 1) -> Op:
    forward, shape = roi_pool(x, count, extent), tuple(x.shape)
    rois, backward = forward.inputs[1], torch.ops.torchvision._roi_pool_backward
    return Op(
        [gradient_for(forward), rois, forward.torch(x.float(), rois)[1]],
        lambda grad, rois, argmax: tc.roi_pool_backward(grad, rois, argmax, shape),
        lambda grad, rois, argmax: backward(grad, rois.to(grad.dtype), argmax, 1.0, 7, 7, *shape),
    )


def roi_align(x: Tensor, count: int, extent: float = 1, samples: int = 2) -> Op:
    return Op(
        [x, boxes_on(x, count, extent)],
        lambda x, rois: tc.roi_align(x, rois, 7, 1.0, samples, True),
        lambda x, rois: torchvision.ops.roi_align(x, rois.to(x.dtype), 7, 1.0, samples, True),
        tolerance=SAMPLING_TOLERANCE,
    )


def roi_align_backward(x: Tensor, count: int, extent: float = 1) -> Op:
    forward, shape = roi_align(x, count, extent), tuple(x.shape)
    backward = torch.ops.torchvision._roi_align_backward
    return Op(
        [gradient_for(forward), forward.inputs[1]],
        lambda grad, rois: tc.roi_align_backward(grad, rois, shape, 1.0, 2, True),
        lambda grad, rois: backward(grad, rois.to(grad.dtype), 1.0, 7, 7, *shape, 2, True),
        tolerance=SAMPLING_TOLERANCE,
    )


def nms(count: int) -> Op:
    boxes = boxes_on(torch.empty(1, 0, 800, 1200), count)[:, 1:].contiguous()
    return Op(
        [boxes, torch.randperm(count).float()],
        lambda boxes, scores: tc.nms(boxes, scores, 0.5),
        lambda boxes, scores: torchvision.ops.nms(boxes, scores, 0.5),
        images=0,
    )


def rotations(count: int) -> Tensor:
    """Turns spread evenly up to 0.6 radians, to either side by turns."""
    angles = [(-1) ** image * 0.6 * (image + 0.5) / count for image in range(count)]
    return torch.tensor(
        [[[math.cos(a), -math.sin(a), 0], [math.sin(a), math.cos(a), 0]] for a in angles]
    )


def affine_grid(*shape: int) -> Op:
    return Op(
        [rotations(shape[0])],
        lambda theta: tc.affine_grid(theta, shape),
        lambda theta: functional.affine_grid(theta, shape, False),
        images=0,
    )


def remap(images: list[Any], grids: Any, mode: str) -> Call:
    sides = images[0].shape[1::-1]
    maps = [((grid + 1) * sides / 2 - 0.5).astype("float32") for grid in grids]
    return lambda: [
        cv2.remap(image, map_, None, CV_MODES[mode])
        for image, map_ in zip(images, maps, strict=True)
    ]


def grid_sample(x: Tensor, mode: Any = "bilinear", padding: Any = "zeros", zoom: float = 1) -> Op:
    """The grid is the image's own, turned, and `zoom` times as wide."""
    grid = functional.affine_grid(zoom * rotations(len(x)), x.shape, False)
    return Op(
        [x, grid.to(x.dtype) if x.is_floating_point() else grid],
        lambda x, grid: tc.grid_sample(x, grid, mode, padding),
        lambda x, grid: functional.grid_sample(x, grid, mode, padding, False),
        tolerance=SAMPLING_TOLERANCE,
        outliers=2e-3 if mode == "nearest" else 0,
        opencv=partial(remap, mode=mode) if padding == "zeros" else None,
    )


def grid_sample_backward(
    x: Tensor, mode: Any = "bilinear", padding: Any = "zeros", zoom: float = 1
) -> Op:
    forward = grid_sample(x, mode, padding, zoom)
    grid = forward.inputs[1] + 1e-4  # An odd image's centre would lie on a kink of the slope.
    codes = ["bilinear", "nearest", "bicubic"].index(mode), ["zeros", "border"].index(padding)
    return Op(
        [gradient_for(forward), x, grid],
        lambda grad, x, grid: tc.grid_sample_backward(grad, x, grid, mode, padding),
        lambda *inputs: aten.grid_sampler_2d_backward(*inputs, *codes, False, [True, True]),
        images=2,
        tolerance=SAMPLING_TOLERANCE,
        outliers=5e-3,
    )


def one_pixel_backward(x: Tensor) -> Op:
    """Every sample lands on the same place. Small whole gradients keep PyTorch's sums accurate."""
    op = grid_sample_backward(x)
    grad, _, grid = op.inputs
    return replace(
        op, inputs=[(2 * grad - 1).sign(), x, torch.full_like(grid, 0.3)], tolerance=0.01
    )


def spatial_transformer(x: Tensor) -> Op:
    shape = tuple(x.shape)

    def in_two_steps(x: Tensor, theta: Tensor) -> Tensor:
        grid = functional.affine_grid(theta, shape, False)
        return functional.grid_sample(x, grid.to(x.dtype), align_corners=False)

    return Op(
        [x, rotations(len(x))],
        lambda x, theta: tc.spatial_transformer(x, theta, shape),
        in_two_steps,
        tolerance=SAMPLING_TOLERANCE,
    )


def resize(x: Tensor, scale: float, mode: Any = "bilinear", antialias: bool = False) -> Op:
    height, width = size = tuple(max(round(scale * side), 1) for side in x.shape[2:])
    torch_mode = "nearest-exact" if mode == "nearest" else mode
    flag = cv2.INTER_NEAREST_EXACT if mode == "nearest" else CV_MODES[mode]

    def with_opencv(images: list[Any]) -> Call:
        return lambda: [cv2.resize(image, (width, height), interpolation=flag) for image in images]

    return Op(
        [x],
        lambda x: tc.resize(x, size, mode, antialias=antialias),
        lambda x: functional.interpolate(x, size, mode=torch_mode, antialias=antialias),
        tolerance=SAMPLING_TOLERANCE,
        outliers=0.02 if mode == "nearest" else 0,
        opencv=None if antialias else with_opencv,
    )


def resize_backward(x: Tensor, scale: float) -> Op:
    forward, shape = resize(x, scale), tuple(x.shape)
    return replace(
        forward,
        inputs=[gradient_for(forward)],
        tercet=lambda grad: tc.resize_backward(grad, shape),
        torch=lambda grad: aten.upsample_bilinear2d_backward(grad, grad.shape[2:], shape, False),
        opencv=None,
    )


def gaussian_blur(x: Tensor, sigma: float) -> Op:
    radius, channels = round(8 * sigma + 1) // 2, x.shape[1]
    taps = torch.softmax(-0.5 * (torch.arange(-radius, radius + 1) / sigma) ** 2, 0)
    taps = taps.expand(channels, 1, 1, -1).contiguous()

    def with_convolutions(x: Tensor) -> Tensor:
        x = functional.pad(x, [radius] * 4, "reflect")
        x = functional.conv2d(x, taps.to(x.dtype), groups=channels)
        return functional.conv2d(x, taps.mT.to(x.dtype), groups=channels)

    def with_opencv(images: list[Any]) -> Call:
        return lambda: [cv2.GaussianBlur(image, (0, 0), sigma) for image in images]

    return Op([x], lambda x: tc.gaussian_blur(x, sigma), with_convolutions, opencv=with_opencv)
