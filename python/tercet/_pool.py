"""Pooling of [..., H, W] images over windows."""

from tercet import _core
from tercet._array import Array
from tercet._dtypes import DType, int64
from tercet._windows import Padding, Size

__all__ = ["max_pool2d", "max_pool2d_with_argmax"]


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
