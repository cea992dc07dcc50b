"""To and from NumPy's arrays. This is imported when first needed, since NumPy loads slowly."""

from typing import Any

import numpy as np
import numpy.typing as npt

import tercet as tc
from tercet import _core
from tercet._array import Array
from tercet._dlpack import share
from tercet._dtypes import BY_NAME, DType


def to_dtype(dtype: Any) -> DType:
    if isinstance(dtype, DType):
        return dtype
    name = np.dtype(dtype).name
    if name not in BY_NAME:
        raise TypeError(f"Tercet has no dtype for NumPy's {np.dtype(dtype)}")
    return BY_NAME[name]


def from_numpy(obj: Any) -> tuple[Array, bool]:
    """Whatever NumPy takes as an array on the CPU, and whether that shares the object's memory."""
    array = np.asarray(memoryview(obj) if isinstance(obj, bytes) else obj)
    if array.dtype.name not in BY_NAME:
        raise TypeError(f"asarray: {type(obj).__name__} of {array.dtype} does not hold numbers")
    if array.flags.aligned and (array is obj or not array.flags.owndata):
        try:
            return share(array, None, None), True
        except (BufferError, ValueError):
            pass  # DLPack cannot describe its byte order or its strides.
    dense = np.ascontiguousarray(array, array.dtype.newbyteorder("="))
    data = dense.reshape(-1).view(np.uint8)
    return _core.asarray(data, array.shape, to_dtype(array.dtype), "cpu"), False


def to_numpy(x: Array, dtype: Any, copy: bool | None) -> npt.NDArray[Any]:
    # Sharing changes what a write to x does, so it happens only when it is asked for.
    if copy is None or copy:
        return np.asarray(x.numpy(), dtype)
    if x.device.backend != "cpu" or x.dtype is tc.bfloat16:
        raise ValueError(f"NumPy needs a copy of {x.dtype} on {x.device}, but copy is False")
    if dtype is not None and np.dtype(dtype) != np.dtype(x.dtype.name):
        raise ValueError(f"NumPy needs a copy of {x.dtype} as {np.dtype(dtype)}, but copy is False")
    return np.from_dlpack(x)
