"""Sliding windows over [..., H, W] images. A size is one integer or (height, width)."""

from collections.abc import Sequence
from typing import TypeAlias

from tercet import _core
from tercet._array import Array

__all__ = ["conv2d", "fold", "gaussian_blur", "unfold", "unwrap", "wrap"]

Size: TypeAlias = int | Sequence[int]
Padding: TypeAlias = int | Sequence[Size]


def unwrap(
    x: Array,
    window: Size,
    *,
    stride: Size = 1,
    padding: Padding = 0,
    dilation: Size = 1,
    ceil_mode: bool = False,
) -> Array:
    """[..., H, W] to [..., L, kh * kw]: a contiguous row for each of the L windows.

    Padding reads as zero, and may be ((top, bottom), (left, right)). `ceil_mode` keeps a last
    window that hangs over the edge.
    """
    return _core.unwrap(x, window, stride, padding, dilation, ceil_mode)


def unfold(
    x: Array,
    kernel_size: Size,
    *,
    stride: Size = 1,
    padding: Padding = 0,
    dilation: Size = 1,
    ceil_mode: bool = False,
) -> Array:
    """[..., C, H, W] to [..., C * kh * kw, L]: `unwrap` in PyTorch's layout."""
    return _core.unfold(x, kernel_size, stride, padding, dilation, ceil_mode)


def wrap(
    patches: Array,
    output_size: Size,
    window: Size,
    *,
    stride: Size = 1,
    padding: Padding = 0,
    dilation: Size = 1,
    ceil_mode: bool = False,
) -> Array:
    """[..., L, kh * kw] to [..., H, W]: the adjoint of `unwrap`, in which overlaps add."""
    return _core.wrap(patches, output_size, window, stride, padding, dilation, ceil_mode)


def fold(
    columns: Array,
    output_size: Size,
    kernel_size: Size,
    *,
    stride: Size = 1,
    padding: Padding = 0,
    dilation: Size = 1,
    ceil_mode: bool = False,
) -> Array:
    """[..., C * kh * kw, L] to [..., C, H, W]: the adjoint of `unfold`, in which overlaps add."""
    return _core.fold(columns, output_size, kernel_size, stride, padding, dilation, ceil_mode)


def conv2d(
    x: Array,
    weight: Array,
    bias: Array | None = None,
    stride: Size = 1,
    padding: Padding = 0,
    dilation: Size = 1,
    groups: int = 1,
) -> Array:
    """Convolution as in PyTorch, of [N, C, H, W] or [C, H, W] with [O, C / groups, kh, kw]."""
    return _core.conv2d(x, weight, bias, stride, padding, dilation, groups)


def gaussian_blur(x: Array, sigma: float) -> Array:
    """Blurs floats or uint8. Borders mirror about the edge pixel."""
    return _core.gaussian_blur(x, sigma)
