"""Sorting, selecting, searching and distinct values. NaN is the greatest value."""

from typing import Literal, NamedTuple

from tercet import _core
from tercet._array import Array

__all__ = [
    "TopKResult",
    "UniqueAllResult",
    "UniqueCountsResult",
    "UniqueInverseResult",
    "argsort",
    "searchsorted",
    "sort",
    "top_k",
    "unique_all",
    "unique_counts",
    "unique_inverse",
    "unique_values",
]


class TopKResult(NamedTuple):
    """The result of `top_k`."""

    values: Array
    indices: Array


class UniqueAllResult(NamedTuple):
    """The result of `unique_all`."""

    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCountsResult(NamedTuple):
    """The result of `unique_counts`."""

    values: Array
    counts: Array


class UniqueInverseResult(NamedTuple):
    """The result of `unique_inverse`."""

    values: Array
    inverse_indices: Array


def sort(x: Array, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Array:
    """Sorts along an axis. Equal elements keep their order, whatever `stable` says."""
    return _core.sort(x, axis, descending)


def argsort(x: Array, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Array:
    """The indices that `sort` along an axis."""
    return _core.argsort(x, axis, descending)


def top_k(x: Array, k: int, /, *, axis: int = -1, largest: bool = True) -> TopKResult:
    """The k largest or smallest elements, in order. A tie goes to the lower index."""
    return TopKResult(*_core.top_k(x, k, axis, largest))


def searchsorted(
    x1: Array, x2: Array, /, *, side: Literal["left", "right"] = "left", sorter: Array | None = None
) -> Array:
    """Where each element of x2 would go in x1, which is ascending, or is so by `sorter`."""
    return _core.searchsorted(x1, x2, side, sorter)


def unique_values(x: Array, /) -> Array:
    """The distinct values, ascending. Each NaN is distinct."""
    return _core.unique_values(x)


def unique_counts(x: Array, /) -> UniqueCountsResult:
    """The distinct values, and how often each occurs."""
    return UniqueCountsResult(*_core.unique_counts(x))


def unique_inverse(x: Array, /) -> UniqueInverseResult:
    """The distinct values, and where each element of x is among them."""
    return UniqueInverseResult(*_core.unique_inverse(x))


def unique_all(x: Array, /) -> UniqueAllResult:
    """The distinct values, where each first occurs, the inverse indices, and the counts."""
    return UniqueAllResult(*_core.unique_all(x))
