"""New arrays whose values follow from a rule."""

from typing import Literal

from tercet import _core
from tercet._array import Array, Scalar, Shape
from tercet._device import DeviceLike
from tercet._dtypes import DType

__all__ = [
    "arange",
    "empty",
    "empty_like",
    "eye",
    "full",
    "full_like",
    "linspace",
    "meshgrid",
    "ones",
    "ones_like",
    "tril",
    "triu",
    "zeros",
    "zeros_like",
]


def empty(shape: Shape, *, dtype: DType | None = None, device: DeviceLike = None) -> Array:
    """An array whose values are not set; float32 by default."""
    return _core.empty(shape, dtype, device)


def zeros(shape: Shape, *, dtype: DType | None = None, device: DeviceLike = None) -> Array:
    """An array of zeros; float32 by default."""
    return _core.zeros(shape, dtype, device)


def ones(shape: Shape, *, dtype: DType | None = None, device: DeviceLike = None) -> Array:
    """An array of ones; float32 by default."""
    return _core.ones(shape, dtype, device)


def full(
    shape: Shape, fill_value: Scalar, *, dtype: DType | None = None, device: DeviceLike = None
) -> Array:
    """An array of one value; by default bool, int64, float32 or complex64, as the value is."""
    return _core.full(shape, fill_value, dtype, device)


def empty_like(x: Array, /, *, dtype: DType | None = None, device: DeviceLike = None) -> Array:
    """An unset array with the shape of x, and by default its dtype and device."""
    return _core.empty_like(x, dtype, device)


def zeros_like(x: Array, /, *, dtype: DType | None = None, device: DeviceLike = None) -> Array:
    """Zeros with the shape of x, and by default its dtype and device."""
    return _core.zeros_like(x, dtype, device)


def ones_like(x: Array, /, *, dtype: DType | None = None, device: DeviceLike = None) -> Array:
    """Ones with the shape of x, and by default its dtype and device."""
    return _core.ones_like(x, dtype, device)


def full_like(
    x: Array, /, fill_value: Scalar, *, dtype: DType | None = None, device: DeviceLike = None
) -> Array:
    """One value in the shape of x, and by default with its dtype and device."""
    return _core.full_like(x, fill_value, dtype, device)


def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = 1,
    *,
    dtype: DType | None = None,
    device: DeviceLike = None,
) -> Array:
    """start, start + step and so on, short of stop. One number alone is the stop."""
    if stop is None:
        start, stop = 0, start
    return _core.arange(start, stop, step, dtype, device)


def linspace(
    start: complex,
    stop: complex,
    /,
    num: int,
    *,
    dtype: DType | None = None,
    device: DeviceLike = None,
    endpoint: bool = True,
) -> Array:
    """`num` evenly spaced numbers from start on. With `endpoint`, the last is stop."""
    return _core.linspace(start, stop, num, endpoint, dtype, device)


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    *,
    k: int = 0,
    dtype: DType | None = None,
    device: DeviceLike = None,
) -> Array:
    """A matrix with ones on the diagonal that starts at column k of the first row."""
    return _core.eye(n_rows, n_rows if n_cols is None else n_cols, k, dtype, device)


def tril(x: Array, /, *, k: int = 0) -> Array:
    """The matrices of [..., M, N], with zeros above diagonal k."""
    return _core.tril(x, k)


def triu(x: Array, /, *, k: int = 0) -> Array:
    """The matrices of [..., M, N], with zeros below diagonal k."""
    return _core.triu(x, k)


def meshgrid(*arrays: Array, indexing: Literal["xy", "ij"] = "xy") -> list[Array]:
    """A view for each vector, which repeats it over the grid that all of them span."""
    return list(_core.meshgrid(arrays, indexing))
