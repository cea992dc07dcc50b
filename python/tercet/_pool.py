"""Pooling of [..., H, W] images over windows."""

from typing import NamedTuple

from tercet import _core
from tercet._array import Array, Shape
from tercet._dtypes import DType, int64
from tercet._windows import Padding, Size

__all__ = [
    "MaxPoolResult",
    "adaptive_max_pool2d",
    "adaptive_max_pool2d_backward",
    "adaptive_max_pool2d_with_argmax",
    "avg_pool2d",
    "avg_pool2d_backward",
    "max_pool2d",
    "max_pool2d_backward",
    "max_pool2d_with_argmax",
    "max_unpool2d",
]


class MaxPoolResult(NamedTuple):
    """The maxima, and the index h * W + w of each within its own plane."""

    values: Array
    indices: Array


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
) -> MaxPoolResult:
    """`max_pool2d`, and the index h * W + w of each first maximum within its own plane."""
    return MaxPoolResult(
        *_core.max_pool2d_with_argmax(
            x, kernel_size, stride, padding, dilation, ceil_mode, index_dtype
        )
    )


def max_pool2d_backward(
    grad: Array,
    indices: Array,
    input_shape: Shape,
    kernel_size: Size,
    stride: Size | None = None,
    padding: Padding = 0,
    dilation: Size = 1,
    ceil_mode: bool = False,
) -> Array:
    """The gradient of x. An index that is no pixel of its own window passes no gradient."""
    return _core.max_pool2d_backward(
        grad, indices, input_shape, kernel_size, stride, padding, dilation, ceil_mode
    )


def max_unpool2d(values: Array, indices: Array, output_size: Size) -> Array:
    """Planes of zeros, with each value at its index h * W + w.

    Of equal indices the last wins, and one outside the plane is skipped.
    """
    return _core.max_unpool2d(values, indices, output_size)


def avg_pool2d(
    x: Array,
    kernel_size: Size,
    stride: Size | None = None,
    padding: Padding = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    *,
    dilation: Size = 1,
) -> Array:
    """The mean of each window, of floats or uint8. The stride is the kernel's size unless given.

    The divisor counts padding if `count_include_pad`, but never the overhang of `ceil_mode`.
    """
    return _core.avg_pool2d(x, kernel_size, stride, padding, dilation, ceil_mode, count_include_pad)


def avg_pool2d_backward(
    grad: Array,
    input_shape: Shape,
    kernel_size: Size,
    stride: Size | None = None,
    padding: Padding = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    *,
    dilation: Size = 1,
) -> Array:
    """The gradient of x, which has `input_shape`, given that of `avg_pool2d`'s result."""
    return _core.avg_pool2d_backward(
        grad, input_shape, kernel_size, stride, padding, dilation, ceil_mode, count_include_pad
    )


def adaptive_max_pool2d(x: Array, output_size: Size) -> Array:
    """Output row i is the maximum of rows floor(i H / h) up to ceil((i + 1) H / h); columns too."""
    return _core.adaptive_max_pool2d(x, output_size, None)


def adaptive_max_pool2d_with_argmax(
    x: Array, output_size: Size, index_dtype: DType = int64
) -> MaxPoolResult:
    """`adaptive_max_pool2d`, and the index h * W + w of each first maximum within its own plane."""
    return MaxPoolResult(*_core.adaptive_max_pool2d_with_argmax(x, output_size, index_dtype))


def adaptive_max_pool2d_backward(grad: Array, indices: Array, input_shape: Shape) -> Array:
    """The gradient of x. An index that is no pixel of its own window passes no gradient."""
    return _core.adaptive_max_pool2d_backward(grad, indices, input_shape)
