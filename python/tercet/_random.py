"""The functions of `tercet.random`, kept here so that their imports do not show there."""

from tercet import _core
from tercet._array import Array, Shape
from tercet._device import DeviceLike
from tercet._dtypes import DType, float32, int64


def uniform(
    shape: Shape,
    low: float = 0,
    high: float = 1,
    *,
    seed: int | None = None,
    dtype: DType = float32,
    device: DeviceLike = None,
) -> Array:
    """Uniform numbers in [low, high)."""
    return _core.uniform(shape, low, high, seed, dtype, device)


def normal(
    shape: Shape,
    mean: float = 0,
    stddev: float = 1,
    *,
    seed: int | None = None,
    dtype: DType = float32,
    device: DeviceLike = None,
) -> Array:
    """Normally distributed numbers."""
    return _core.normal(shape, mean, stddev, seed, dtype, device)


def integers(
    shape: Shape,
    low: int,
    high: int,
    *,
    endpoint: bool = False,
    seed: int | None = None,
    dtype: DType = int64,
    device: DeviceLike = None,
) -> Array:
    """Integers in [low, high), or in [low, high] with `endpoint`. All are exactly as likely."""
    return _core.integers(shape, low, high, endpoint, seed, dtype, device)
