"""Image files, NumPy's and COLMAP's. A file is replaced only once the new one is whole."""

from collections.abc import Mapping
from typing import Literal

from tercet import _core
from tercet._array import Array
from tercet._device import DeviceLike
from tercet._match import Matches
from tercet._path import _Path
from tercet._sift import Features

__all__ = [
    "load",
    "read_image",
    "save",
    "write_colmap_features",
    "write_colmap_matches",
    "write_image",
]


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


def write_colmap_features(path: _Path, features: Features) -> None:
    """Writes the text that COLMAP's feature_importer looks for in `<image file name>.txt`.

    COLMAP's own features are those of `sift(..., root=True)`, in an image that is read with
    `apply_orientation=False`.
    """
    if not isinstance(features, Features):
        kind = type(features).__name__
        raise TypeError(f"write_colmap_features: features must be Features, not {kind}")
    fields = features.xy, features.scale, features.angle, features.response, features.descriptors
    _core.write_colmap_features(path, fields)


def write_colmap_matches(
    path: _Path, matches_by_name_pair: Mapping[tuple[str, str], Matches | Array]
) -> None:
    """Writes a match list for COLMAP's matches_importer, from Matches or their [M, 2] pairs.

    A name is a path from COLMAP's image folder, and can hold neither white space nor a backslash.
    """
    if not isinstance(matches_by_name_pair, Mapping):
        kind = type(matches_by_name_pair).__name__
        raise TypeError(f"write_colmap_matches: matches_by_name_pair must be a mapping, not {kind}")
    names: list[str] = []
    pairs = []
    for key, matches in matches_by_name_pair.items():
        if not isinstance(key, tuple) or len(key) != 2:
            raise TypeError(f"write_colmap_matches: each key must be two names, not {key!r}")
        names += key
        pairs.append(matches.pairs if isinstance(matches, Matches) else matches)
    _core.write_colmap_matches(path, pairs, *names)
