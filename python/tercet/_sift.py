"""SIFT keypoints and descriptors, and the files that hold them."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, final

from tercet import _core
from tercet._array import Array
from tercet._device import Device, DeviceLike
from tercet._path import _Path

__all__ = ["Features", "SiftOptions", "load_features", "rgb_to_gray", "save_features", "sift"]


@final
@dataclass(frozen=True, eq=False)
class SiftOptions:
    """The arguments of `sift` that decide its result: `sift(image, **vars(options))`.

    Two are equal if they ask for the same features; masks count by the pixels that they keep.
    """

    n_layers: int = 3
    contrast_threshold: float = 0.04
    edge_threshold: float = 10
    sigma: float = 1.6
    upscale: bool = True
    max_features: int | None = None
    mask: Array | None = None
    upright: bool = False
    root: bool = False
    descriptor_scale: float = 1.0
    descriptors: bool = True

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, SiftOptions):
            return NotImplemented
        mine, theirs = vars(self).values(), vars(other).values()
        try:
            return bool(_core.sift_options_equal(*mine, *theirs))
        except (TypeError, ValueError, OverflowError):
            # C cannot hold some value, so all count as they are written.
            return all(
                a is b or (isinstance(a, Real) and isinstance(b, Real) and a == b)
                for a, b in zip(mine, theirs, strict=True)
            )

    __hash__ = None  # type: ignore[assignment]


@final
class Features:
    """The N features of one image. An index, a slice or a mask selects some of them.

    Attributes:
        xy: [N, 2] float32; pixel centres lie on integers, x right and y down.
        scale: [N] float32; sigma in input pixels.
        angle: [N] float32; atan2(gy, gx) in 0..2 pi.
        response: [N] float32; the contrast of the extremum.
        descriptors: [N, 128] uint8, in OpenCV's order; [N, 0] if there are none.
        image_size: (height, width); (0, 0) if it is not known.
        orientation_applied: whether the image had been turned upright, as its EXIF data says.
            It is the caller's to set.
        options: those that found the features, if they are known.
    """

    __slots__ = (
        "angle",
        "descriptors",
        "image_size",
        "options",
        "orientation_applied",
        "response",
        "scale",
        "xy",
    )

    xy: Array
    scale: Array
    angle: Array
    response: Array
    descriptors: Array
    image_size: tuple[int, int]
    orientation_applied: bool
    options: SiftOptions | None

    # Pickles pass these by position, so new ones go last.
    def __init__(
        self,
        xy: Array,
        scale: Array,
        angle: Array,
        response: Array,
        descriptors: Array | None = None,
        image_size: tuple[int, int] = (0, 0),
        orientation_applied: bool = False,
        options: SiftOptions | None = None,
    ) -> None:
        arrays = xy, scale, angle, response, descriptors
        self._adopt(_core.features(*arrays, image_size, orientation_applied, *_fields(options)))

    def _adopt(self, state: list[Any]) -> "Features":
        self.xy, self.scale, self.angle, self.response, self.descriptors = state[:5]
        self.image_size, self.orientation_applied, options = state[5:]
        self.options = None if options is None else SiftOptions(*options)
        return self

    def _arrays(self) -> tuple[Array, ...]:
        return self.xy, self.scale, self.angle, self.response, self.descriptors

    def _with(self, arrays: list[Array], options: SiftOptions | None) -> "Features":
        xy, scale, angle, response, descriptors = arrays
        origin = self.image_size, self.orientation_applied, options
        return Features(xy, scale, angle, response, descriptors, *origin)

    def __len__(self) -> int:
        return len(self.xy)

    def __getitem__(self, key: Any) -> "Features":
        if isinstance(key, tuple):
            raise TypeError("Features take one index, slice, list or mask, not a tuple")
        arrays = [array[key, ...] for array in self._arrays()]
        if arrays[0].ndim == 1:
            arrays = [array[None] for array in arrays]
        return self._with(arrays, self.options)

    def to_device(self, device: Device | str) -> "Features":
        """The features on a device, with the mask of their options."""
        options = self.options
        if options is not None and options.mask is not None:
            options = replace(options, mask=options.mask.to_device(device))
        return self._with([array.to_device(device) for array in self._arrays()], options)

    def __repr__(self) -> str:
        return f"<tercet.Features: {len(self)} on {self.xy.device}>"

    def __reduce__(self) -> tuple[type["Features"], tuple[Any, ...]]:
        return Features, (*self._arrays(), self.image_size, self.orientation_applied, self.options)


def _fields(options: SiftOptions | None) -> tuple[Any, ...]:
    if options is None:
        return (None,)
    if not isinstance(options, SiftOptions):
        kind = type(options).__name__
        raise TypeError(f"features: options must be SiftOptions or None, not {kind}")
    return tuple(vars(options).values())


def _from_core(state: list[Any]) -> Features:
    """Without checking again what the library has just made."""
    return object.__new__(Features)._adopt(state)


def sift(
    image: Array,
    *,
    n_layers: int = 3,
    contrast_threshold: float = 0.04,
    edge_threshold: float = 10,
    sigma: float = 1.6,
    upscale: bool = True,
    max_features: int | None = None,
    mask: Array | None = None,
    upright: bool = False,
    root: bool = False,
    descriptor_scale: float = 1.0,
    descriptors: bool = True,
    max_memory: int | None = None,
) -> Features:
    """Lowe's SIFT features of an [H, W] or [C, H, W] image, strongest first.

    Integers are divided by their dtype's greatest value, and floats are taken as 0..1. The options
    that OpenCV has mean what they do there.

    Args:
        upscale: start from the image at twice its size.
        max_features: keep the strongest of those that pass the mask.
        mask: [H, W] of bools or integers; a feature whose nearest pixel is 0 is dropped.
        upright: each keypoint gives one feature, of angle 0.
        root: descriptors hold 512 * sqrt(d / sum(d)).
        descriptor_scale: widens the window that a descriptor sums up.
        descriptors: if false, they are not computed, and their array is [N, 0].
        max_memory: in bytes; by default 4 GiB, or what the device can spare. An image that needs
            more is worked on in tiles, with the same result.
    """
    search = n_layers, contrast_threshold, edge_threshold, sigma, upscale, max_features, mask
    style = upright, root, descriptor_scale, descriptors
    return _from_core(_core.sift(image, *search, *style, max_memory))


def save_features(path: _Path, features: Features, *, compress: bool = False) -> None:
    """Writes features, with their image's size and their options, as an .npz file."""
    if not isinstance(features, Features):
        raise TypeError(f"save_features: features must be Features, not {type(features).__name__}")
    origin = features.image_size, features.orientation_applied, *_fields(features.options)
    _core.save_features(path, compress, *features._arrays(), *origin)


def load_features(path: _Path, device: DeviceLike = None) -> Features:
    """Reads a file that `save_features` wrote."""
    return _from_core(_core.load_features(path, device))


def rgb_to_gray(image: Array) -> Array:
    """Takes [..., C, H, W] to [..., 1, H, W] of the same dtype: 0.299 R + 0.587 G + 0.114 B.

    Integers are rounded as in `read_image`'s gray mode. Alpha is dropped, and gray stays as it is.
    """
    return _core.rgb_to_gray(image)
