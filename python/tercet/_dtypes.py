"""The types of elements."""

from __future__ import annotations

import builtins
from typing import TYPE_CHECKING, Any, final

if TYPE_CHECKING:
    import numpy as np

__all__ = [
    "DType",
    "bfloat16",
    "bool",
    "complex64",
    "complex128",
    "float16",
    "float32",
    "float64",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
]


@final
class DType:
    """The type of an array's elements, such as `tercet.float32`.

    `name`, `kind`, `itemsize` and `type` are as in NumPy, and `numpy.dtype` takes a DType.
    """

    __slots__ = ("_itemsize", "_name", "_tercet_code")
    _itemsize: int
    _name: str
    _tercet_code: int

    def __init__(self, *_: object) -> None:
        raise TypeError("there is one object for each dtype, such as tercet.float32")

    @property
    def name(self) -> str:
        """A name such as "float32"."""
        return self._name

    @property
    def kind(self) -> str:
        """NumPy's letter for the kind: b, i, u, f or c."""
        return "f" if self is bfloat16 else self._name[0]

    @property
    def itemsize(self) -> int:
        """The size of one element in bytes."""
        return self._itemsize

    @property
    def type(self) -> builtins.type[np.generic]:
        """NumPy's class for one element. Dask's `var` reads it."""
        return self.__numpy_dtype__.type

    @property
    def __numpy_dtype__(self) -> np.dtype[Any]:
        import numpy as np

        return np.dtype(self._name)

    dtype = __numpy_dtype__  # What NumPy looked for before 2.4.

    def __eq__(self, other: object) -> builtins.bool:
        if other is builtins.bool:  # That is how Dask tells a mask from indices.
            return self is bool
        return self is other if isinstance(other, DType) else NotImplemented

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return f"tercet.{self._name}"

    def __str__(self) -> str:
        return self._name

    def __reduce__(self) -> str:
        return self._name


BY_CODE: list[DType] = []
BY_NAME: dict[str, DType] = {}


def _define(name: str, itemsize: int) -> DType:
    dtype = object.__new__(DType)
    dtype._name, dtype._itemsize, dtype._tercet_code = name, itemsize, len(BY_CODE)
    BY_CODE.append(dtype)
    BY_NAME[name] = dtype
    return dtype


# In the order of the C ABI.
bool = _define("bool", 1)
int8 = _define("int8", 1)
int16 = _define("int16", 2)
int32 = _define("int32", 4)
int64 = _define("int64", 8)
uint8 = _define("uint8", 1)
uint16 = _define("uint16", 2)
uint32 = _define("uint32", 4)
uint64 = _define("uint64", 8)
float16 = _define("float16", 2)
bfloat16 = _define("bfloat16", 2)
float32 = _define("float32", 4)
float64 = _define("float64", 8)
complex64 = _define("complex64", 8)
complex128 = _define("complex128", 16)
