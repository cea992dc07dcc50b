"""Making arrays from other data, and converting them."""

import struct
from itertools import chain
from typing import Any

from tercet import _core, _dtypes
from tercet._array import Array
from tercet._device import Device, DeviceLike
from tercet._dlpack import share
from tercet._dtypes import DType
from tercet._stream import current_stream

__all__ = [
    "asarray",
    "ascontiguousarray",
    "astype",
    "copy_into",
    "from_dlpack",
    "is_external",
    "is_read_only",
]

_NUMBERS = {bool, int, float, complex}
_SEQUENCES = (list, tuple, range)
_RAGGED = "asarray: the nested sequences differ in length"


def asarray(
    obj: Any, dtype: DType | None = None, device: DeviceLike = None, copy: bool | None = None
) -> Array:
    """An array of numbers, nested lists, a buffer, or an array of any library.

    Python floats give float32, and go to the default device. An array keeps its dtype and device
    unless told otherwise, and then its memory is shared if it can be: `copy=True` always copies,
    and `copy=False` raises ValueError rather than copy.
    """
    if isinstance(obj, Array):
        return _convert("asarray", obj, dtype, device, copy)
    if type(obj) in _NUMBERS or isinstance(obj, _SEQUENCES):
        _allow_copy("asarray", copy)
        return _from_python(obj, dtype, device)
    if hasattr(obj, "__dlpack__") and not hasattr(obj, "__array_interface__"):
        return _import("asarray", obj, dtype, device, copy)

    from tercet._numpy import from_numpy

    x, is_shared = from_numpy(obj)
    if not is_shared:
        _allow_copy("asarray", copy)
    return _convert("asarray", x, dtype, device, copy if is_shared else None)


def from_dlpack(x: Any, /, *, device: DeviceLike = None, copy: bool | None = None) -> Array:
    """An array that shares the memory of one from NumPy, PyTorch, CuPy, JAX or the like.

    It stays on its own device unless told another. A write through either array shows in both.
    """
    if isinstance(x, Array) and (copy or _moves(x, device)):
        return _convert("from_dlpack", x, None, device, copy)  # An export would make x external.
    return _import("from_dlpack", x, None, device, copy)


def astype(x: Array, dtype: DType, /, *, copy: bool = True, device: DeviceLike = None) -> Array:
    """Converts the elements. Integers wrap; floats truncate and saturate on the way to integers.

    With `copy=False`, an array that needs no conversion is returned itself.
    """
    if not isinstance(x, Array):
        raise TypeError(f"astype: x must be a Tercet array, not {type(x).__name__}")
    if dtype is None:
        raise TypeError("astype: dtype must be a Tercet dtype, such as tercet.float32, not None")
    return _convert("astype", x, dtype, device, copy or None)


def ascontiguousarray(x: Array) -> Array:
    """The array in row-major order, copied only if it is not so already."""
    return _core.ascontiguousarray(x)


def copy_into(destination: Array, source: Array) -> None:
    """Gives `destination` the values of `source`, broadcast, converted and moved to its device."""
    _core.copy_into(destination, source)


def is_external(x: Array) -> bool:
    """Whether another library can change the memory, so that a write happens in place."""
    return _core.is_external(x)


def is_read_only(x: Array) -> bool:
    """Whether a write is an error, because the library that owns the memory forbids it."""
    return _core.is_read_only(x)


def _allow_copy(function: str, copy: bool | None) -> None:
    if copy is not None and not copy:
        raise ValueError(f"{function}: a copy is needed, but copy is False")


def _moves(x: Array, device: DeviceLike) -> bool:
    return device is not None and Device(device) != x.device


def _import(
    function: str, obj: Any, dtype: DType | None, device: DeviceLike, copy: bool | None
) -> Array:
    shared = share(obj, device, copy)
    result = _convert(function, shared, dtype, device, copy)
    if result is not shared:
        # The copy is only queued, and the owner may write as soon as this returns.
        _core.eval([result])
        for each in {shared.device, result.device}:
            if each.backend != "cpu":
                current_stream(each).synchronize()
    return result


def _convert(
    function: str, x: Array, dtype: DType | None, device: DeviceLike, copy: bool | None
) -> Array:
    moves = _moves(x, device)
    casts = dtype is not None and dtype is not x.dtype
    if not moves and not casts:
        return x.copy() if copy else x
    _allow_copy(function, copy)
    if not moves:
        return _core.astype(x, dtype)
    if not casts:
        return _core.to_device(x, device)
    result = _core.empty(x.shape, dtype, device)
    _core.copy_into(result, x)  # It converts on whichever device has both dtypes.
    return result


def _flatten(obj: Any, depth: int) -> tuple[list[int], list[Any]]:
    """The shape of nested sequences, and the first level at which not everything is a sequence."""
    shape: list[int] = []
    leaves = [obj]
    while leaves and all(isinstance(each, _SEQUENCES) for each in leaves):
        if depth + len(shape) == _core.max_ndim:
            raise ValueError(f"asarray: an array has at most {_core.max_ndim} dimensions")
        try:
            extents = set(map(len, leaves))
        except OverflowError:
            raise ValueError("asarray: the length of a range does not fit in 64 bits") from None
        if len(extents) > 1:
            raise ValueError(_RAGGED)
        shape.extend(extents)
        leaves = list(leaves[0] if len(leaves) == 1 else chain.from_iterable(leaves))
    return shape, leaves


def _from_python(obj: Any, dtype: DType | None, device: DeviceLike, depth: int = 0) -> Array:
    shape, leaves = _flatten(obj, depth)
    types = set(map(type, leaves))
    if dtype is not None and not types <= _NUMBERS:
        # As Python's numbers, NumPy's scalars have their range checked.
        leaves = [leaf.item() if _is_foreign_scalar(leaf) else leaf for leaf in leaves]
        types = set(map(type, leaves))
    if types <= _NUMBERS:
        wide, default = _pack(leaves, types, shape, dtype)
        x = _convert("asarray", wide, default if dtype is None else dtype, Device(device), None)
        _core.eval([x])  # A pending cast would keep the wide copy alive.
        return x
    has_sequences = any(issubclass(each, _SEQUENCES) for each in types)
    if has_sequences and types & _NUMBERS:
        raise ValueError(_RAGGED)
    if Array not in types and not has_sequences:
        from tercet._numpy import from_numpy

        return _convert("asarray", from_numpy(obj)[0], dtype, Device(device), None)
    if device is None:
        device = next((leaf.device for leaf in leaves if isinstance(leaf, Array)), Device())
    parts = [
        _from_python(leaf, dtype, device, depth + len(shape))
        if isinstance(leaf, _SEQUENCES)
        else asarray(leaf, dtype, device, None if isinstance(leaf, Array) else True)
        for leaf in leaves
    ]
    if len({part.shape for part in parts}) > 1:
        raise ValueError(_RAGGED)
    return _core.stack(parts, 0).reshape((*shape, *parts[0].shape))


def _is_foreign_scalar(value: Any) -> bool:
    return not isinstance(value, Array) and getattr(value, "ndim", None) == 0


def _pack(
    numbers: list[Any], types: set[type], shape: list[int], dtype: DType | None
) -> tuple[Array, DType]:
    """The numbers on the CPU with nothing lost, and the dtype that they take by default."""
    kind = getattr(dtype, "kind", "")
    if complex in types:
        numbers = [part for number in numbers for part in (number.real, number.imag)]
        letter, wide, default = "d", _dtypes.complex128, _dtypes.complex64
    elif kind in ("i", "u"):
        letter, wide = ("q", _dtypes.int64) if kind == "i" else ("Q", _dtypes.uint64)
        numbers, default = _whole_numbers(numbers, types, dtype), wide
    elif float in types or not types or kind in ("f", "c"):
        letter, wide, default = "d", _dtypes.float64, _dtypes.float32
    elif int not in types:
        letter, wide, default = "?", _dtypes.bool, _dtypes.bool
    elif max(numbers) < 2**63:
        letter, wide, default = "q", _dtypes.int64, _dtypes.int64
    else:
        letter, wide, default = "Q", _dtypes.uint64, _dtypes.uint64
    try:
        data = struct.pack(f"{len(numbers)}{letter}", *numbers)
    except (struct.error, OverflowError):
        raise ValueError(f"asarray: a number is out of range for {wide}") from None
    return _core.asarray(data, shape, wide, "cpu"), default


def _whole_numbers(numbers: list[Any], types: set[type], dtype: DType | None) -> list[Any]:
    _, largest, lowest, _ = _core.iinfo(dtype)
    for number in numbers:
        if not lowest - 1 < number < largest + 1:
            raise ValueError(f"asarray: {number} is out of range for {dtype}")
    return list(map(int, numbers)) if float in types else numbers
