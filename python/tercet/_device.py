"""Devices and their memory."""

from typing import NamedTuple, TypeAlias, final

from tercet import _core

__all__ = [
    "BackendInfo",
    "Device",
    "MemoryInfo",
    "backends",
    "default_device",
    "devices",
    "empty_cache",
    "memory_info",
    "set_default_device",
    "synchronize",
]


@final
class Device:
    """A place where arrays live and ops run.

    `Device(id)` takes "cpu", "cuda", "opencl:1" and the like, or "auto" for the best device. So
    does every `device` argument. `str()` gives the id.
    """

    __slots__ = ("_facts", "_tercet_id")

    def __init__(self, id: "Device | str | None" = None, /) -> None:
        self._facts = _core.Device(id)
        self._tercet_id = self._facts[0]

    @property
    def backend(self) -> str:
        """One of "cpu", "cuda" and "opencl"."""
        return self._facts[1]

    @property
    def index(self) -> int:
        """The position among the devices of its backend."""
        return self._facts[2]

    @property
    def name(self) -> str:
        """The hardware's own name."""
        return self._facts[3]

    @property
    def total_memory(self) -> int:
        """The size of its memory in bytes."""
        return self._facts[4]

    @property
    def has_float64(self) -> bool:
        """Whether it takes float64 and complex128."""
        return self._facts[5]

    @property
    def is_gpu(self) -> bool:
        """Whether it is a GPU; an OpenCL device may be a CPU."""
        return self._facts[6]

    def __eq__(self, other: object) -> bool:
        return self._tercet_id == other._tercet_id if isinstance(other, Device) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._tercet_id)

    def __str__(self) -> str:
        return self._tercet_id

    def __repr__(self) -> str:
        return f"tercet.Device({self._tercet_id!r})"

    def __reduce__(self) -> tuple[type["Device"], tuple[str]]:
        return Device, (self._tercet_id,)


DeviceLike: TypeAlias = Device | str | None


class BackendInfo(NamedTuple):
    """A backend's name, and why it has no device; None if it has one."""

    name: str
    problem: str | None


class MemoryInfo(NamedTuple):
    """The bytes that live arrays hold, those kept for reuse, and the highest `in_use` so far."""

    in_use: int
    cached: int
    peak: int


def devices() -> list[Device]:
    """The devices of all backends, the CPU first."""
    return [Device(id) for id in _core.devices()]


def backends() -> list[BackendInfo]:
    """Every backend that Tercet knows, whether or not it works on this machine."""
    return [BackendInfo(*each) for each in _core.backends()]


def default_device() -> Device:
    """Where new arrays go: at first the device that TERCET_DEVICE names, else the CPU."""
    return Device()


def set_default_device(device: Device | str) -> None:
    """Chooses where new arrays go, for the whole process."""
    _core.set_default_device(device)


def synchronize(device: DeviceLike = None) -> None:
    """Waits for the work on every stream of the device."""
    _core.synchronize(device)


def memory_info(device: DeviceLike = None) -> MemoryInfo:
    """How much of the device's memory Tercet holds."""
    return MemoryInfo(*_core.memory_info(device))


def empty_cache(device: DeviceLike = None) -> None:
    """Hands the memory that is kept for reuse back to the system."""
    _core.empty_cache(device)
