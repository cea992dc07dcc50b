"""The array API standard's inspection functions."""

from typing import Any

from tercet import _core, _dtypes
from tercet._device import Device, DeviceLike, default_device, devices
from tercet._dtypes import DType
from tercet._promotion import isdtype

__all__ = ["__array_namespace_info__"]


class NamespaceInfo:
    """What Tercet can do, for code that works with any array library."""

    def capabilities(self) -> dict[str, Any]:
        """Which optional parts of the standard there are."""
        return {
            "boolean indexing": True,
            "data-dependent shapes": True,
            "max dimensions": _core.max_ndim,
        }

    def default_device(self) -> Device:
        """Where new arrays go."""
        return default_device()

    def devices(self) -> list[Device]:
        """The devices of all backends."""
        return devices()

    def default_dtypes(self, *, device: DeviceLike = None) -> dict[str, DType]:
        """The default dtype of each kind, which is the same on all devices."""
        Device(device)  # A wrong one is still an error.
        return {
            "real floating": _dtypes.float32,
            "complex floating": _dtypes.complex64,
            "integral": _dtypes.int64,
            "indexing": _dtypes.int64,
        }

    def dtypes(
        self, *, device: DeviceLike = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, DType]:
        """Those of the standard's dtypes that the device takes. The 16-bit floats are not its."""
        left_out = {_dtypes.float16, _dtypes.bfloat16}
        if not Device(device).has_float64:
            left_out |= {_dtypes.float64, _dtypes.complex128}
        return {
            name: dtype
            for name, dtype in _dtypes.BY_NAME.items()
            if dtype not in left_out and (kind is None or isdtype(dtype, kind))
        }


def __array_namespace_info__() -> NamespaceInfo:  # noqa: N807
    """The standard's inspection functions."""
    return NamespaceInfo()
