"""Sums of products."""

from collections.abc import Sequence

from tercet import _core
from tercet._array import Array

__all__ = ["matmul", "tensordot", "vecdot"]


def matmul(x1: Array, x2: Array, /) -> Array:
    """[..., M, K] and [..., K, N] to [..., M, N]. A vector is one row, or one column."""
    return _core.matmul(x1, x2)


def vecdot(x1: Array, x2: Array, /, *, axis: int = -1) -> Array:
    """Sums conj(x1) * x2 along an axis. The other axes broadcast."""
    return _core.vecdot(x1, x2, axis)


def tensordot(
    x1: Array, x2: Array, /, *, axes: int | tuple[Sequence[int], Sequence[int]] = 2
) -> Array:
    """Sums x1 * x2 over pairs of axes: two lists, or this many last of x1 and first of x2."""
    if not isinstance(axes, Sequence):
        return _core.tensordot(x1, x2, axes)
    if len(axes) != 2:
        raise ValueError("tensordot: axes must be an integer or two lists of axes")
    return _core.tensordot(x1, x2, None, *axes)
