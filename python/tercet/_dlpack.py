"""The two sides of DLPack's Python protocol."""

from typing import Any

from tercet import _core
from tercet._array import Array
from tercet._device import DeviceLike

_VERSION = (1, 0)
_CPU = (1, 0)


class _UnsupportedError(AttributeError, TypeError):
    """The standard names the first, and any other argument of a wrong type raises the second."""


def _device_at(device_type: int, device_id: int) -> str:
    try:
        return _core.device_from_dlpack(device_type, device_id)
    except (ValueError, RuntimeError) as error:
        raise BufferError(str(error)) from None


def share(x: Any, wanted: DeviceLike, copy: bool | None) -> Array:
    """The memory of x where it is. Only a device that Tercet lacks is asked to copy it out."""
    if not hasattr(x, "__dlpack__") or not hasattr(x, "__dlpack_device__"):
        raise _UnsupportedError(f"from_dlpack: {type(x).__name__} does not support DLPack")
    options: dict[str, Any] = {"max_version": _VERSION}
    if copy is not None and not copy:
        options["copy"] = False
    device_type, device_id = x.__dlpack_device__()
    try:
        device = _device_at(device_type, device_id)
    except BufferError:
        if wanted is None:
            raise
        device, options["dl_device"] = "cpu", _CPU

    # The producer makes this stream wait until the values are written.
    stream = _core.dlpack_stream(device)
    try:
        capsule = x.__dlpack__(stream=stream, **options)
    except TypeError:  # From before DLPack 1.0.
        capsule = x.__dlpack__(stream=stream)
    return _core.from_dlpack(capsule)


def export(
    x: Array,
    stream: int | None,
    max_version: tuple[int, int] | None,
    dl_device: tuple[int, int] | None,
    copy: bool | None,
) -> Any:
    """A capsule, as `Array.__dlpack__` gives it."""
    is_versioned = max_version is not None and max_version[0] >= _VERSION[0]
    to_capsule = _core.to_dlpack if is_versioned else _core.to_dlpack_legacy
    try:
        if dl_device is not None and tuple(dl_device) != x.__dlpack_device__():
            if copy is not None and not copy:
                raise BufferError("__dlpack__: another device needs a copy, but copy is False")
            x, copy = x.to_device(_device_at(*dl_device)), True
        return to_capsule(x, stream, bool(copy))
    except ValueError as error:  # The protocol names the exception.
        raise BufferError(str(error)) from None
