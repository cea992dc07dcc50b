"""Changing the size of [..., H, W] images. A size is one integer or (height, width)."""

from collections.abc import Sequence

from tercet import _core
from tercet._array import Array
from tercet._sample import Mode
from tercet._windows import Size

__all__ = ["adaptive_avg_pool2d", "adaptive_avg_pool2d_backward", "resize", "resize_backward"]


def resize(
    x: Array,
    size: Size,
    mode: Mode = "bilinear",
    align_corners: bool = False,
    antialias: bool = False,
) -> Array:
    """Resizes floats or uint8 as PyTorch's `interpolate` does; "nearest" is its "nearest-exact".

    `antialias` widens the filter by the ratio when shrinking, as Pillow does.
    """
    return _core.resize(x, size, mode, align_corners, antialias)


def resize_backward(
    grad: Array,
    input_shape: Sequence[int],
    mode: Mode = "bilinear",
    align_corners: bool = False,
    antialias: bool = False,
) -> Array:
    """The gradient of x, which has `input_shape`, given that of `resize`'s result."""
    return _core.resize_backward(grad, input_shape, mode, align_corners, antialias)


def adaptive_avg_pool2d(x: Array, output_size: Size) -> Array:
    """Averages floats or uint8 over a grid of bins, each of all the pixels that it meets."""
    return _core.adaptive_avg_pool2d(x, output_size)


def adaptive_avg_pool2d_backward(grad: Array, input_shape: Sequence[int]) -> Array:
    """The gradient of x, which has `input_shape`, given that of `adaptive_avg_pool2d`'s result."""
    return _core.adaptive_avg_pool2d_backward(grad, input_shape)
