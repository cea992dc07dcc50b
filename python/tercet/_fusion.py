"""When elementwise functions run."""

from tercet import _core
from tercet._array import Array

__all__ = ["eval", "fusion_enabled", "set_fusion"]


def eval(*arrays: Array) -> None:
    """Starts the work for those that are pending. Arrays of one shape share a pass."""
    _core.eval(arrays)


def set_fusion(enabled: bool) -> None:
    """For the whole process. Without fusion each call runs at once, and gives the same values."""
    _core.set_fusion(enabled)


def fusion_enabled() -> bool:
    """Whether elementwise calls are fused: at first they are, unless TERCET_FUSION is 0."""
    return _core.fusion_enabled()
