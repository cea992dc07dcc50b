"""Image files and NumPy's files. A file is replaced only once the new one is whole."""

from collections.abc import Mapping
from os import PathLike
from typing import Literal, TypeAlias

from tercet import _core
from tercet._array import Array
from tercet._device import DeviceLike

__all__ = ["load", "read_image", "save", "write_image"]

_Path: TypeAlias = str | bytes | PathLike[str] | PathLike[bytes]


def read_image(
    path: _Path,
    mode: Literal["rgb", "gray", "unchanged"] = "rgb",
    device: DeviceLike = None,
    *,
    apply_orientation: bool = True,
    max_pixels: int = 2**30,
) -> Array:
    """Reads a JPEG, PNG, TIFF or PNM file as [C, H, W], in uint8 or uint16 as it is stored.

    `apply_orientation` turns it upright as its EXIF data says. A file that claims more than
    `max_pixels` is refused before it is decoded.
    """
    return _core.read_image(path, mode, device, apply_orientation, max_pixels)


def write_image(path: _Path, image: Array) -> None:
    """Writes [H, W] or [C, H, W] as JPEG, PNG, TIFF or PNM, by the path's extension."""
    _core.write_image(path, image)


def load(path: _Path, device: DeviceLike = None) -> Array | dict[str, Array]:
    """Reads a .npy file as an array, or an .npz file as a dict of arrays."""
    return _core.load(path, device)


def save(
    path: _Path, array_or_dict: Array | Mapping[str, Array], *, compress: bool = False
) -> None:
    """Writes an array as .npy, or a dict of arrays as .npz. It adds no extension to the path."""
    if isinstance(array_or_dict, Mapping):
        _core.save(path, compress, None, list(array_or_dict.values()), *array_or_dict)
    else:
        _core.save(path, compress, array_or_dict)
