"""SIFT keypoints and descriptors."""

from typing import Any, final

from tercet import _core
from tercet._array import Array

__all__ = ["Features", "sift"]

_FIELDS = {"xy": (2,), "scale": (), "angle": (), "response": (), "descriptors": (128,)}


@final
class Features:
    """The N features of one image. An index, a slice or a mask selects some of them.

    Attributes:
        xy: [N, 2]; pixel centres lie on integers, x right and y down.
        scale: [N]; sigma in input pixels.
        angle: [N]; atan2(gy, gx) in 0..2 pi.
        response: [N]; the contrast of the extremum.
        descriptors: [N, 128] uint8, in OpenCV's order.
    """

    __module__ = "tercet"
    __slots__ = tuple(_FIELDS)

    def __init__(
        self, xy: Array, scale: Array, angle: Array, response: Array, descriptors: Array
    ) -> None:
        self.xy = xy
        self.scale = scale
        self.angle = angle
        self.response = response
        self.descriptors = descriptors
        for (name, row), array in zip(_FIELDS.items(), self._arrays(), strict=True):
            if not isinstance(array, Array):
                kind = type(array).__name__
                raise TypeError(f"Features: {name} must be a Tercet array, not {kind}")
            if array.shape != (shape := (len(xy), *row)):
                raise ValueError(f"Features: {name} must have shape {shape}, not {array.shape}")
            if array.device != xy.device:
                raise ValueError(f"Features: xy is on {xy.device}, but {name} on {array.device}")

    def _arrays(self) -> tuple[Array, ...]:
        return tuple(getattr(self, name) for name in _FIELDS)

    def __len__(self) -> int:
        return len(self.xy)

    def __getitem__(self, key: Any) -> "Features":
        arrays = [array[key, ...] for array in self._arrays()]
        return Features(*(arrays if arrays[0].ndim != 1 else [each[None] for each in arrays]))

    def __repr__(self) -> str:
        return f"<tercet.Features: {len(self)} on {self.xy.device}>"

    def __reduce__(self) -> tuple[type["Features"], tuple[Array, ...]]:
        return Features, self._arrays()


def sift(
    image: Array,
    *,
    n_layers: int = 3,
    contrast_threshold: float = 0.04,
    edge_threshold: float = 10,
    sigma: float = 1.6,
    upscale: bool = True,
) -> Features:
    """Lowe's SIFT features of an [H, W] or [C, H, W] image, strongest first.

    Integers are divided by their dtype's greatest value, and floats are taken as 0..1. The options
    mean what they do in OpenCV; `upscale` starts from the image at twice its size.
    """
    fields = _core.sift(image, n_layers, contrast_threshold, edge_threshold, sigma, upscale)
    return Features(*fields)
