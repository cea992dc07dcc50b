"""Queues of work on a device."""

from __future__ import annotations

import threading
from typing import Protocol, final, runtime_checkable

from tercet import _core
from tercet._device import Device, DeviceLike

__all__ = ["Stream", "current_stream", "native_stream", "stream_from_native"]


class _Scopes(threading.local):
    def __init__(self) -> None:
        self.open: list[tuple[Stream, _core.StreamHandle]] = []  # Each with the one it replaced.


_scopes = _Scopes()


@final
class Stream:
    """An ordered queue of work on one device. Inside `with stream:`, this thread's work goes to it.

    Any array may be used on any stream of its device: the streams wait for each other as needed.
    """

    __slots__ = ("_device", "_handle", "_owner")
    _owner: object  # Of a native stream, which it keeps alive.

    def __init__(self, device: DeviceLike = None) -> None:
        self._device = Device(device)
        self._handle = _core.Stream(self._device)

    @property
    def device(self) -> Device:
        """The device that does the work."""
        return self._device

    def synchronize(self) -> None:
        """Waits for the work on this stream."""
        _core.synchronize_stream(self._handle)

    def __enter__(self) -> Stream:
        previous = _core.current_stream(self._device)
        _core.set_current_stream(self._handle)
        _scopes.open.append((self, previous))
        return self

    def __exit__(self, *_: object) -> None:
        _core.set_current_stream(_scopes.open.pop()[1])

    def __repr__(self) -> str:
        return f"<tercet.Stream on {self._device}>"


def _wrap(device: Device, handle: _core.StreamHandle, owner: object = None) -> Stream:
    stream = object.__new__(Stream)
    stream._device, stream._handle, stream._owner = device, handle, owner
    return stream


_shared: dict[Device, Stream] = {}


def current_stream(device: DeviceLike = None) -> Stream:
    """Where this thread's work on the device goes. Outside any `with`, all threads share one."""
    device = Device(device)
    for stream, _ in reversed(_scopes.open):
        if stream.device == device:
            return stream
    return _shared.setdefault(device, _wrap(device, _core.current_stream(device)))


@runtime_checkable
class _CudaStream(Protocol):
    def __cuda_stream__(self) -> tuple[int, int]: ...


# No object lies in the first page of memory, but CUDA numbers its default streams 0, 1 and 2.
_LOWEST_ADDRESS = 4096


def stream_from_native(native: int | _CudaStream, device: DeviceLike) -> Stream:
    """A stream whose work goes to another library's, so that neither has to wait for the other.

    `native` is a stream with `__cuda_stream__`, as PyTorch's and CuPy's are, which is then kept
    alive. Or it is the address of a cudaStream_t or a cl_command_queue that outlasts the result.
    """
    device = Device(device)
    address = native
    if isinstance(native, _CudaStream):
        if device.backend != "cuda":
            raise ValueError(f"stream_from_native: native is a CUDA stream, but device is {device}")
        address = native.__cuda_stream__()[1]
    if not isinstance(address, int):
        kind = type(native).__name__
        raise TypeError(f"stream_from_native: native must be a CUDA stream or an int, not {kind}")
    if address < _LOWEST_ADDRESS and address not in range(3 if device.backend == "cuda" else 1):
        raise ValueError(f"stream_from_native: {address} is not the address of a stream")
    return _wrap(device, _core.stream_from_native(address, device), native)


def native_stream(stream: Stream) -> int:
    """The address of its cudaStream_t or cl_command_queue, valid as long as it. 0 on the CPU."""
    if not isinstance(stream, Stream):
        raise TypeError(f"native_stream: stream must be a Stream, not {type(stream).__name__}")
    return _core.native_stream(stream._handle)
