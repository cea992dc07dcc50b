"""Reductions and scans. Each gives the same bits on every run."""

from tercet import _core
from tercet._array import Array, Axes
from tercet._dtypes import DType

__all__ = [
    "all",
    "any",
    "argmax",
    "argmin",
    "count_nonzero",
    "cumulative_prod",
    "cumulative_sum",
    "max",
    "mean",
    "min",
    "nonzero",
    "prod",
    "std",
    "sum",
    "var",
]


def sum(
    x: Array, /, *, axis: Axes | None = None, dtype: DType | None = None, keepdims: bool = False
) -> Array:
    """The sum over these axes, or all. By default, integers and bools are summed in 64 bits."""
    return _core.sum(x, axis, dtype, keepdims)


def prod(
    x: Array, /, *, axis: Axes | None = None, dtype: DType | None = None, keepdims: bool = False
) -> Array:
    """The product over these axes, or all, in the dtype that `sum` would use."""
    return _core.prod(x, axis, dtype, keepdims)


def mean(x: Array, /, *, axis: Axes | None = None, keepdims: bool = False) -> Array:
    """The mean over these axes, or all. Integers give a float."""
    return _core.mean(x, axis, keepdims)


def var(
    x: Array, /, *, axis: Axes | None = None, correction: float = 0.0, keepdims: bool = False
) -> Array:
    """The variance, whose divisor is the number of elements less `correction`."""
    return _core.var(x, axis, correction, keepdims)


def std(
    x: Array, /, *, axis: Axes | None = None, correction: float = 0.0, keepdims: bool = False
) -> Array:
    """The square root of `var`."""
    return _core.std(x, axis, correction, keepdims)


def min(x: Array, /, *, axis: Axes | None = None, keepdims: bool = False) -> Array:
    """The least element over these axes, or all. Any NaN gives NaN."""
    return _core.min(x, axis, keepdims)


def max(x: Array, /, *, axis: Axes | None = None, keepdims: bool = False) -> Array:
    """The greatest element over these axes, or all. Any NaN gives NaN."""
    return _core.max(x, axis, keepdims)


def argmin(x: Array, /, *, axis: int | None = None, keepdims: bool = False) -> Array:
    """The position of the first NaN or least element, along an axis or in the flat array."""
    return _core.argmin(x, axis, keepdims)


def argmax(x: Array, /, *, axis: int | None = None, keepdims: bool = False) -> Array:
    """The position of the first NaN or greatest element, along an axis or in the flat array."""
    return _core.argmax(x, axis, keepdims)


def any(x: Array, /, *, axis: Axes | None = None, keepdims: bool = False) -> Array:
    """Whether any element over these axes is not zero."""
    return _core.any(x, axis, keepdims)


def all(x: Array, /, *, axis: Axes | None = None, keepdims: bool = False) -> Array:
    """Whether no element over these axes is zero."""
    return _core.all(x, axis, keepdims)


def count_nonzero(x: Array, /, *, axis: Axes | None = None, keepdims: bool = False) -> Array:
    """How many elements over these axes are not zero."""
    return _core.count_nonzero(x, axis, keepdims)


def cumulative_sum(
    x: Array,
    /,
    *,
    axis: int | None = None,
    dtype: DType | None = None,
    include_initial: bool = False,
) -> Array:
    """Running sums along an axis, which only a vector may leave out."""
    return _core.cumulative_sum(x, axis, dtype, include_initial)


def cumulative_prod(
    x: Array,
    /,
    *,
    axis: int | None = None,
    dtype: DType | None = None,
    include_initial: bool = False,
) -> Array:
    """Running products along an axis, which only a vector may leave out."""
    return _core.cumulative_prod(x, axis, dtype, include_initial)


def nonzero(x: Array, /) -> tuple[Array, ...]:
    """For each axis, the coordinates of the elements that are not zero, in row-major order."""
    return _core.nonzero(x)
