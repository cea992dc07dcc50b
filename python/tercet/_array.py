"""The array class."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterator, Sequence
from types import EllipsisType, ModuleType
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias, Union, final

import tercet
from tercet import _core
from tercet._device import Device
from tercet._dtypes import BY_CODE, DType, float32

if TYPE_CHECKING:
    import numpy.typing as npt

    from tercet._stream import Stream

__all__ = ["Array"]

Scalar: TypeAlias = bool | int | float | complex
Operand: TypeAlias = Union["Array", Scalar]
Shape: TypeAlias = int | Sequence[int]
Axes: TypeAlias = int | Sequence[int]
_Subscript: TypeAlias = SupportsIndex | slice | EllipsisType | Sequence[Any] | None

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12")

# The struct module's letter for each dtype, or for its parts. It has none for bfloat16.
_FORMATS = dict(zip(BY_CODE, "?bhiqBHIQe fdfd", strict=True))


def _operator(function: Callable[..., Array]) -> Callable[[Array, Operand], Array]:
    def method(self: Array, other: Operand, /) -> Array:
        return function(self, other) if isinstance(other, _OPERANDS) else NotImplemented

    return method


def _equality(function: Callable[..., Array]) -> Callable[[Array, Operand], Array]:
    def method(self: Array, other: Operand, /) -> Array:
        # Given NotImplemented, Python would compare identities, so the op gets to refuse these.
        is_data = isinstance(other, (*_OPERANDS, list, tuple, range))
        return function(self, other) if is_data else NotImplemented

    return method


def _reflected(function: Callable[..., Array]) -> Callable[[Array, Operand], Array]:
    def method(self: Array, other: Operand, /) -> Array:
        return function(other, self) if isinstance(other, _OPERANDS) else NotImplemented

    return method


def _in_place(function: Callable[..., object]) -> Callable[[Array, Operand], Array]:
    def method(self: Array, other: Operand, /) -> Array:
        # NotImplemented would let Python bind the name to a new array and leave this one as it is.
        is_foreign = not isinstance(other, _OPERANDS) and hasattr(other, "__array__")
        function(self, as_operand(self, other) if is_foreign else other)
        return self

    return method


def _to_dtype(dtype: Any) -> DType:
    if isinstance(dtype, DType):
        return dtype
    from tercet._numpy import to_dtype

    return to_dtype(dtype)


def _beside(x: Array, data: Any, dtype: DType | None = None) -> Any:
    """Data from outside Tercet as an array on the device of x, or as a number if it has no axes."""
    if getattr(data, "ndim", None) == 0:
        return data.item()
    return tercet.asarray(data, dtype, x.device)


def as_operand(x: Array, data: Any) -> Any:
    """Another library's array or scalar on the device of x, with its dtype.

    NumPy's float64 and complex128 are subclasses of Python's numbers, and count as those.
    """
    if getattr(data, "ndim", None) == 0 and str(data.dtype) in ("float64", "complex128"):
        return data.item()
    return tercet.asarray(data, device=x.device)


def operands(x1: Any, x2: Any, beside: Any = None) -> tuple[Any, Any]:
    """The operands of an elementwise function, where NumPy's scalars keep their dtypes."""
    if isinstance(x1, _OPERANDS) and isinstance(x2, _OPERANDS):
        return x1, x2
    x = next((each for each in (x1, x2, beside) if isinstance(each, Array)), None)

    def convert(value: Any) -> Any:
        is_scalar = not isinstance(value, _OPERANDS) and getattr(value, "ndim", None) == 0
        return as_operand(x, value) if is_scalar and x is not None else value

    return convert(x1), convert(x2)


def _subscript(x: Array, item: Any) -> Any:
    if type(item) is int or item is None or isinstance(item, slice | Array):
        return item
    if isinstance(item, bool | list | tuple | range) or hasattr(item, "__array__"):
        array = tercet.asarray(item, device=x.device)
        if array.size == 0 and not hasattr(item, "dtype"):
            return array.astype(tercet.int64)
        return array.item() if array.ndim == 0 and array.dtype.kind in "iu" else array
    return item


def _subscripts(x: Array, key: Any) -> list[Any]:
    return [_subscript(x, item) for item in (key if isinstance(key, tuple) else (key,))]


@final
class Array(_core.ArrayBase):
    """A strided array on one device, as the Python array API standard describes it.

    Make one with `asarray`, `zeros` and the like. Arrays are values: `x[0] = 5` and `x += 1` change
    the object `x`, but neither an earlier slice of it nor the array that it was sliced from. Memory
    that is shared with another library is the exception.
    """

    __slots__ = ("__weakref__",)

    def __init__(self, *_: object) -> None:
        raise TypeError("make an array with tercet.asarray, tercet.zeros or the like")

    @property
    def shape(self) -> tuple[int, ...]:
        """The extent of each axis."""
        return _core.shape_of(self)

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return _core.ndim_of(self)

    @property
    def size(self) -> int:
        """The number of elements."""
        return _core.size_of(self)

    @property
    def nbytes(self) -> int:
        """The size of the elements in bytes, as if they were stored densely."""
        return self.size * self.dtype.itemsize

    @property
    def dtype(self) -> DType:
        """The type of the elements."""
        return BY_CODE[_core.dtype_of(self)]

    @property
    def device(self) -> Device:
        """Where the elements are, and where ops on them run."""
        return Device(_core.device_of(self))

    @property
    def T(self) -> Array:  # noqa: N802
        """The transpose of a matrix."""
        if self.ndim != 2:
            raise ValueError(f"T: the array must have 2 dimensions, not {self.ndim}; see mT")
        return self.mT

    @property
    def mT(self) -> Array:  # noqa: N802
        """A view with the last two axes swapped."""
        return _core.matrix_transpose(self)

    def to_device(self, device: Device | str, /, *, stream: Stream | None = None) -> Array:
        """The array on a device. The copy, if one is needed, goes to `stream` if that is given."""
        if stream is None:
            return _core.to_device(self, device)
        if not isinstance(stream, tercet.Stream):
            raise TypeError(f"to_device: stream must be a Stream, not {type(stream).__name__}")
        with stream:
            return _core.to_device(self, device)

    def astype(self, dtype: DType, /, *, copy: bool = True) -> Array:
        """The same as `tercet.astype`, but it takes NumPy's dtypes too."""
        return tercet.astype(self, _to_dtype(dtype), copy=copy)

    def reshape(self, shape: Shape, /, *extents: int) -> Array:
        """The same as `tercet.reshape`; the extents may also be separate arguments."""
        return _core.reshape(self, (shape, *extents) if extents else shape)

    def squeeze(self, axis: Axes | None = None) -> Array:
        """The same as `tercet.squeeze`. Dask's `matmul` calls it."""
        return _core.squeeze(self, axis)

    def sum(
        self, axis: Axes | None = None, dtype: DType | None = None, *, keepdims: bool = False
    ) -> Array:
        """The same as `tercet.sum`, but it takes NumPy's dtypes too. Dask's `mean` calls it."""
        return _core.sum(self, axis, None if dtype is None else _to_dtype(dtype), keepdims)

    def copy(self) -> Array:
        """A row-major copy in memory of its own."""
        result = _core.empty_like(self, None, None)
        _core.copy_into(result, self)
        return result

    def numpy(self) -> npt.NDArray[Any]:
        """A copy as a NumPy array, from any device. NumPy lacks bfloat16, which gives float32."""
        import numpy as np

        x = self.astype(float32) if self.dtype is tercet.bfloat16 else self
        result = np.empty(x.shape, x.dtype.name)
        _core.to_host(x, result)
        return result

    def tolist(self) -> Any:
        """The elements as nested lists of Python numbers."""
        return self.numpy().tolist()

    def item(self) -> Any:
        """The only element, as a Python number."""
        if self.size != 1:
            raise ValueError(f"item: the array must have 1 element, not {self.size}")
        x = self.astype(float32) if self.dtype is tercet.bfloat16 else self
        data = bytearray(x.nbytes)
        _core.to_host(x, data)
        parts = [part for (part,) in struct.iter_unpack(_FORMATS[x.dtype], data)]
        return complex(*parts) if len(parts) == 2 else parts[0]

    def _number(self, what: str) -> Any:
        if self.ndim != 0:
            raise TypeError(f"only a 0-d array converts to {what}, not one of shape {self.shape}")
        return self.item()

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError(f"an array of {self.size} elements has no truth value; use any or all")
        return bool(self.item())

    def __int__(self) -> int:
        return int(self._number("int"))

    def __float__(self) -> float:
        return float(self._number("float"))

    def __complex__(self) -> complex:
        return complex(self._number("complex"))

    def __index__(self) -> int:
        if self.dtype.kind not in "iu":
            raise TypeError(f"only an integer array converts to an index, not one of {self.dtype}")
        return int(self._number("an index"))

    def __len__(self) -> int:
        if self.ndim == 0:
            raise TypeError("a 0-d array has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Array]:
        return (_core.get_item(self, (at,)) for at in range(len(self)))

    def __contains__(self, value: Operand) -> bool:
        return bool(tercet.any(_core.equal(self, value)))

    def __getitem__(self, key: _Subscript | tuple[_Subscript, ...], /) -> Array:
        return _core.get_item(self, _subscripts(self, key))

    def __setitem__(self, key: _Subscript | tuple[_Subscript, ...], value: Any, /) -> None:
        if not isinstance(value, _OPERANDS):
            value = _beside(self, value, self.dtype)
        _core.set_item(self, _subscripts(self, key), value)

    def __delitem__(self, key: object, /) -> None:
        raise TypeError("an array's elements cannot be deleted")

    def __abs__(self) -> Array:
        return _core.abs(self)

    def __neg__(self) -> Array:
        return _core.negative(self)

    def __pos__(self) -> Array:
        return _core.positive(self)

    def __invert__(self) -> Array:
        return _core.bitwise_invert(self)

    __add__ = _operator(_core.add)
    __sub__ = _operator(_core.subtract)
    __mul__ = _operator(_core.multiply)
    __truediv__ = _operator(_core.divide)
    __floordiv__ = _operator(_core.floor_divide)
    __mod__ = _operator(_core.remainder)
    __pow__ = _operator(_core.pow)
    __matmul__ = _operator(_core.matmul)
    __and__ = _operator(_core.bitwise_and)
    __or__ = _operator(_core.bitwise_or)
    __xor__ = _operator(_core.bitwise_xor)
    __lshift__ = _operator(_core.bitwise_left_shift)
    __rshift__ = _operator(_core.bitwise_right_shift)

    __radd__ = _reflected(_core.add)
    __rsub__ = _reflected(_core.subtract)
    __rmul__ = _reflected(_core.multiply)
    __rtruediv__ = _reflected(_core.divide)
    __rfloordiv__ = _reflected(_core.floor_divide)
    __rmod__ = _reflected(_core.remainder)
    __rpow__ = _reflected(_core.pow)
    __rmatmul__ = _reflected(_core.matmul)
    __rand__ = _reflected(_core.bitwise_and)
    __ror__ = _reflected(_core.bitwise_or)
    __rxor__ = _reflected(_core.bitwise_xor)
    __rlshift__ = _reflected(_core.bitwise_left_shift)
    __rrshift__ = _reflected(_core.bitwise_right_shift)

    __iadd__ = _in_place(_core.add_in_place)
    __isub__ = _in_place(_core.subtract_in_place)
    __imul__ = _in_place(_core.multiply_in_place)
    __itruediv__ = _in_place(_core.divide_in_place)
    __ifloordiv__ = _in_place(_core.floor_divide_in_place)
    __imod__ = _in_place(_core.remainder_in_place)
    __ipow__ = _in_place(_core.pow_in_place)
    __imatmul__ = _in_place(_core.matmul_in_place)
    __iand__ = _in_place(_core.bitwise_and_in_place)
    __ior__ = _in_place(_core.bitwise_or_in_place)
    __ixor__ = _in_place(_core.bitwise_xor_in_place)
    __ilshift__ = _in_place(_core.bitwise_left_shift_in_place)
    __irshift__ = _in_place(_core.bitwise_right_shift_in_place)

    __lt__ = _operator(_core.less)
    __le__ = _operator(_core.less_equal)
    __gt__ = _operator(_core.greater)
    __ge__ = _operator(_core.greater_equal)
    __eq__ = _equality(_core.equal)  # type: ignore[assignment]
    __ne__ = _equality(_core.not_equal)  # type: ignore[assignment]

    def __repr__(self) -> str:
        return tercet.to_string(self)

    def __format__(self, spec: str) -> str:
        return format(self._number("a formatted number"), spec) if spec else str(self)

    def __sizeof__(self) -> int:
        return object.__sizeof__(self) + self.nbytes

    def __copy__(self) -> Array:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Array:
        return self.copy()

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        from tercet._pickle import reduce_array

        return reduce_array(self, int(protocol))

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        if api_version is not None and api_version not in API_VERSIONS:
            raise ValueError(f"api_version must be one of {API_VERSIONS}, not {api_version!r}")
        return tercet

    def __dlpack_device__(self) -> tuple[int, int]:
        return _core.device_to_dlpack(self.device)

    def __dlpack__(
        self,
        /,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        from tercet._dlpack import export

        return export(self, stream, max_version, dl_device, copy)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> npt.NDArray[Any]:
        from tercet._numpy import to_numpy

        return to_numpy(self, dtype, copy)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        from tercet._dispatch import call_ufunc

        return call_ufunc(self, ufunc, method, inputs, options)

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        from tercet._dispatch import call_function

        return call_function(self, function, types, arguments, options)


_OPERANDS = (Array, int, float, complex)
_core.set_array_type(Array)
