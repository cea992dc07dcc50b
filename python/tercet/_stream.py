"""Queues of work on a device."""

from __future__ import annotations

import threading
from typing import final

from tercet import _core
from tercet._device import Device, DeviceLike

__all__ = ["Stream", "current_stream"]


class _Scopes(threading.local):
    def __init__(self) -> None:
        self.open: list[tuple[Stream, _core.StreamHandle]] = []  # Each with the one it replaced.


_scopes = _Scopes()


@final
class Stream:
    """An ordered queue of work on one device. Inside `with stream:`, this thread's work goes to it.

    Any array may be used on any stream of its device: the streams wait for each other as needed.
    """

    __module__ = "tercet"
    __slots__ = ("_device", "_handle")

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


_shared: dict[Device, Stream] = {}


def current_stream(device: DeviceLike = None) -> Stream:
    """Where this thread's work on the device goes. Outside any `with`, all threads share one."""
    device = Device(device)
    for stream, _ in reversed(_scopes.open):
        if stream.device == device:
            return stream
    stream = object.__new__(Stream)
    stream._device, stream._handle = device, _core.current_stream(device)
    return _shared.setdefault(device, stream)
