"""Views, and arrays that are put together from the elements of others."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal

from tercet import _core
from tercet._array import Array, Axes, Scalar, Shape

__all__ = [
    "broadcast_arrays",
    "broadcast_to",
    "concat",
    "diff",
    "expand_dims",
    "flip",
    "matrix_transpose",
    "moveaxis",
    "pad",
    "permute_dims",
    "repeat",
    "reshape",
    "roll",
    "squeeze",
    "stack",
    "take",
    "take_along_axis",
    "tile",
    "unstack",
]


def reshape(x: Array, /, shape: Shape, *, copy: bool | None = None) -> Array:
    """The same elements in another shape, of which one extent may be -1.

    It is a view if the strides allow. `copy=True` always copies, and `copy=False` raises ValueError
    rather than copy.
    """
    result = _core.reshape(x, shape)
    if copy is None:
        return result
    if _has_view(x, result.shape):
        return result.copy() if copy else result
    if not copy:
        raise ValueError(f"reshape: shape {result.shape} needs a copy, but copy is False")
    return result


def _has_view(x: Array, shape: tuple[int, ...]) -> bool:
    """Whether each break in the even spacing of x's elements falls between two axes of shape."""
    boundaries = {math.prod(shape[at:]) for at in range(len(shape))}
    axes = [axis for axis in zip(x.shape, _core.strides_of(x), strict=True) if axis[0] != 1]
    count = 1
    for (extent, stride), (_, outer_stride) in pairwise(reversed(axes)):
        count *= extent
        if outer_stride != extent * stride and count not in boundaries:
            return x.size == 0
    return True


def permute_dims(x: Array, /, axes: Sequence[int]) -> Array:
    """A view whose axis i is axis `axes[i]` of x."""
    return _core.permute_dims(x, axes)


def matrix_transpose(x: Array, /) -> Array:
    """A view with the last two axes swapped."""
    return _core.matrix_transpose(x)


def moveaxis(x: Array, source: Axes, destination: Axes, /) -> Array:
    """A view in which each source axis is at its destination, and the others keep their order."""
    return _core.moveaxis(x, source, destination)


def expand_dims(x: Array, /, axis: Axes = 0) -> Array:
    """A view with axes of extent 1 at these positions of the result."""
    return _core.expand_dims(x, axis)


def squeeze(x: Array, /, axis: Axes | None = None) -> Array:
    """A view without these axes, which must have extent 1; by default, without all that do."""
    return _core.squeeze(x, axis)


def flip(x: Array, /, *, axis: Axes | None = None) -> Array:
    """A view with these axes reversed; by default, all."""
    return _core.flip(x, axis)


def broadcast_to(x: Array, /, shape: Shape) -> Array:
    """A view that repeats x to fill the shape."""
    return _core.broadcast_to(x, shape)


def broadcast_arrays(*arrays: Array) -> list[Array]:
    """Views of the arrays that all have one shape."""
    return list(_core.broadcast_arrays(arrays))


def unstack(x: Array, /, *, axis: int = 0) -> tuple[Array, ...]:
    """A view for each position along the axis."""
    return _core.unstack(x, axis)


def concat(arrays: tuple[Array, ...] | list[Array], /, *, axis: int | None = 0) -> Array:
    """Joins arrays along an axis that they have. With None, they are flattened first."""
    return _core.concat(arrays, axis)


def stack(arrays: tuple[Array, ...] | list[Array], /, *, axis: int = 0) -> Array:
    """Joins arrays of one shape along a new axis."""
    return _core.stack(arrays, axis)


def tile(x: Array, repetitions: Sequence[int], /) -> Array:
    """Repeats the whole of x along its last axes, of which some may be new."""
    return _core.tile(x, repetitions)


def repeat(x: Array, repeats: int | Array, /, *, axis: int | None = None) -> Array:
    """Repeats each element along an axis, or of the flattened array."""
    return _core.repeat(x, repeats, axis)


def roll(x: Array, /, shift: int | Sequence[int], *, axis: Axes | None = None) -> Array:
    """Moves elements toward higher positions and around the end; by default, as if x were flat."""
    return _core.roll(x, shift, axis)


def pad(
    x: Array,
    /,
    pad_width: int | Sequence[int] | Sequence[Sequence[int]],
    mode: Literal["constant", "edge", "reflect", "symmetric", "wrap"] = "constant",
    *,
    constant_values: Scalar = 0,
) -> Array:
    """As in NumPy, the widths are broadcast to a (before, after) for each axis."""
    widths = _as_list(pad_width)
    is_nested = all(isinstance(each, Sequence) or getattr(each, "ndim", 0) for each in widths)
    rows = [_as_list(each) for each in widths] if is_nested else [widths]
    ndim = getattr(x, "ndim", len(rows))
    if len(rows) not in (1, ndim) or {len(row) for row in rows} not in (set(), {1}, {2}):
        raise ValueError(f"pad: pad_width must broadcast to ({ndim}, 2)")
    if len(rows) == 1:
        rows *= ndim
    before, after = [row[0] for row in rows], [row[-1] for row in rows]
    return _core.pad(x, before, after, mode, constant_values)


def _as_list(value: Any) -> Sequence[Any]:
    value = value.tolist() if hasattr(value, "tolist") else value
    return value if isinstance(value, Sequence) else [value]


def diff(
    x: Array,
    /,
    *,
    axis: int = -1,
    n: int = 1,
    prepend: Array | None = None,
    append: Array | None = None,
) -> Array:
    """Each element less the one before it, n times over. For bools, whether they differ."""
    return _core.diff(x, axis, n, prepend, append)


def take(x: Array, indices: Array, /, *, axis: int | None = None, checked: bool = True) -> Array:
    """The elements at these positions of an axis, or of the flattened array.

    Unless `checked`, an index out of range gives 0, and the call does not wait for the device.
    """
    return _core.take(x, indices, axis, checked)


def take_along_axis(x: Array, indices: Array, /, *, axis: int = -1, checked: bool = True) -> Array:
    """For each run along the axis, the elements at its own indices. `checked` is as in `take`."""
    return _core.take_along_axis(x, indices, axis, checked)
