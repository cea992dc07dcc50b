"""What dtypes hold, and which one a mixture of them gives."""

from typing import NamedTuple

from tercet import _core
from tercet._array import Array, Scalar
from tercet._dtypes import BY_CODE, DType

__all__ = ["FloatInfo", "IntegerInfo", "can_cast", "finfo", "iinfo", "isdtype", "result_type"]

_KINDS = {
    "bool": "b",
    "signed integer": "i",
    "unsigned integer": "u",
    "integral": "iu",
    "real floating": "f",
    "complex floating": "c",
    "numeric": "iufc",
}


class FloatInfo(NamedTuple):
    """The limits of a floating dtype; for a complex one, those of its parts."""

    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: DType


class IntegerInfo(NamedTuple):
    """The limits of an integer dtype."""

    bits: int
    max: int
    min: int
    dtype: DType


def _dtype_of(x: DType | Array) -> DType:
    return x.dtype if isinstance(x, Array) else x


def finfo(type: DType | Array, /) -> FloatInfo:
    """The limits of a floating dtype."""
    bits, eps, largest, lowest, smallest_normal, code = _core.finfo(_dtype_of(type))
    return FloatInfo(bits, eps, largest, lowest, smallest_normal, BY_CODE[code])


def iinfo(type: DType | Array, /) -> IntegerInfo:
    """The limits of an integer dtype."""
    bits, largest, lowest, code = _core.iinfo(_dtype_of(type))
    return IntegerInfo(bits, largest, lowest, BY_CODE[code])


def can_cast(from_: DType | Array, to: DType, /) -> bool:
    """Whether `from_` and `to` promote to `to`."""
    return _core.can_cast(_dtype_of(from_), to)


def result_type(*arrays_and_dtypes: Array | DType | Scalar) -> DType:
    """The dtype to which the arguments promote. At least one must be an array or a dtype."""
    dtypes = [_dtype_of(x) for x in arrays_and_dtypes if isinstance(x, Array | DType)]
    scalars = [x for x in arrays_and_dtypes if not isinstance(x, Array | DType)]
    return BY_CODE[_core.result_type(len(dtypes), len(scalars), *dtypes, *scalars)]


def isdtype(dtype: DType, kind: DType | str | tuple[DType | str, ...]) -> bool:
    """Whether a dtype is the given one, of a kind such as "real floating", or any of a tuple."""
    if not isinstance(dtype, DType):
        raise TypeError(f"isdtype: dtype must be a Tercet dtype, not {type(dtype).__name__}")
    if isinstance(kind, tuple):
        return any(isdtype(dtype, each) for each in kind)
    if isinstance(kind, DType):
        return dtype is kind
    if not isinstance(kind, str):
        raise TypeError(f"isdtype: kind must be a dtype, a string or a tuple, not {kind!r}")
    if kind not in _KINDS:
        raise ValueError(f"isdtype: kind must be one of {list(_KINDS)}, not {kind!r}")
    return dtype.kind in _KINDS[kind]
