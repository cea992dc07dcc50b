"""Pickles of arrays. They name `load_array` in this module, so neither may ever be renamed."""

import pickle
from typing import Any

from tercet import _core
from tercet._array import Array
from tercet._device import Device, DeviceLike
from tercet._dtypes import BY_NAME

# Version 1: the dtype's name, the shape, the device's id, and little-endian row-major bytes.
_VERSION = 1

# A worker of a cluster turns this off: whatever it is sent belongs on its own device.
keeps_device = True


def reduce_array(x: Array, protocol: int) -> tuple[Any, ...]:
    data = bytearray(x.nbytes)
    _core.to_host(x, data)
    payload = pickle.PickleBuffer(data) if protocol >= 5 else bytes(data)
    return load_array, (_VERSION, x.dtype.name, x.shape, str(x.device), payload)


def load_array(version: int, *state: Any) -> Array:
    if version != _VERSION:
        raise ValueError(f"Tercet {_core.version} cannot read version {version} of its pickles")
    dtype, shape, device, data = state
    if dtype not in BY_NAME:
        raise ValueError(f"Tercet {_core.version} has no dtype {dtype!r}, which the pickle holds")
    return _core.asarray(data, shape, BY_NAME[dtype], _place(device))


def _place(id: str) -> DeviceLike:
    """The array's own device if this process has it, else the default device."""
    try:
        return Device(id) if keeps_device else None
    except (RuntimeError, ValueError):
        return None
