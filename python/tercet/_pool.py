"""Pooling of [..., H, W] images, over windows and over regions."""

from tercet import _core
from tercet._array import Array
from tercet._dtypes import DType, int64
from tercet._windows import Padding, Size

__all__ = ["max_pool2d", "max_pool2d_with_argmax", "roi_pool"]


def max_pool2d(
    x: Array,
    kernel_size: Size,
    stride: Size | None = None,
    padding: Padding = 0,
    dilation: Size = 1,
    ceil_mode: bool = False,
) -> Array:
    """The maximum of each window. The stride is the kernel's size unless given.

    NaN is the greatest value, and padding never wins.
    """
    return _core.max_pool2d(x, kernel_size, stride, padding, dilation, ceil_mode, None)


def max_pool2d_with_argmax(
    x: Array,
    kernel_size: Size,
    stride: Size | None = None,
    padding: Padding = 0,
    dilation: Size = 1,
    ceil_mode: bool = False,
    index_dtype: DType = int64,
) -> tuple[Array, Array]:
    """`max_pool2d`, and the index h * W + w of each first maximum within its own plane."""
    return _core.max_pool2d_with_argmax(
        x, kernel_size, stride, padding, dilation, ceil_mode, index_dtype
    )


def roi_pool(
    x: Array, rois: Array, output_size: Size, spatial_scale: float = 1.0
) -> tuple[Array, Array]:
    """The maxima of [N, C, H, W] over a grid of bins in each box, and their int32 indices.

    A row of `rois` is an image's index, x1, y1, x2, y2. An empty bin gives 0 and -1, as does every
    bin of a row that names no image or holds a number that is not finite.
    """
    return _core.roi_pool(x, rois, output_size, spatial_scale)
