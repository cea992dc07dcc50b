"""Pools an image that is larger than a worker's memory, and finds SIFT features, on a cluster.

python examples/cluster.py pool image.npy pooled.npy
python examples/cluster.py sift photos/ features/ --scheduler tcp://head:8786

Without a scheduler it starts workers on this machine. All workers must see the same files.
"""

import argparse
from pathlib import Path
from typing import Any

import dask.array
import numpy as np
from distributed import Client

import tercet as tc
import tercet.dask

STRIDE = 4
WINDOW = 5  # It reaches one pixel into the next chunk.


class NpyFile:
    """An array on disk, of which each worker reads only the parts that it is asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        image = np.load(path, mmap_mode="r")
        self.shape, self.dtype, self.ndim = image.shape, image.dtype, image.ndim

    def __getitem__(self, key: Any) -> Any:
        return np.array(np.load(self.path, mmap_mode="r")[key])


def pool_whole(image: tc.Array) -> tc.Array:
    """One maximum for each 4x4 cell. Each side of the image must be a multiple of 4."""
    overhang = (0, WINDOW - STRIDE)
    return tc.max_pool2d(image, WINDOW, STRIDE, padding=(overhang, overhang))


def pool_chunk(chunk: tc.Array) -> tc.Array:
    """The same for a chunk, with the pixel of overlap that all but the last ones have."""
    height, width = (extent // STRIDE for extent in chunk.shape)
    return pool_whole(chunk)[:height, :width]


def pool(path: Path, side: int = 2048) -> dask.array.Array:
    """`pool_whole` of the [H, W] image in a .npy file, in chunks."""
    image = tercet.dask.from_array(NpyFile(path), chunks=side)
    if image.ndim != 2 or any(extent % STRIDE for extent in (*image.shape, side)):
        raise ValueError(f"the image must be [H, W], in multiples of {STRIDE}, not {image.shape}")
    return image.map_overlap(
        pool_chunk,
        depth=dict.fromkeys((0, 1), (0, WINDOW - STRIDE)),
        boundary="none",
        trim=False,
        chunks=[tuple(extent // STRIDE for extent in axis) for axis in image.chunks],
        meta=dask.array.utils.meta_from_array(image),
    )


def features_of(photo: Path) -> tc.Features:
    return tc.sift(tc.read_image(photo))  # On the worker's own device.


def sift(client: Client, folder: Path) -> dict[str, tc.Features]:
    """The features of each photo in a folder, by file name."""
    files = sorted(folder.resolve().iterdir())
    photos = [path for path in files if path.suffix.lower() in (".jpg", ".jpeg", ".png")]
    results = client.gather(client.map(features_of, photos))
    return {photo.name: features for photo, features in zip(photos, results, strict=True)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("job", choices=["pool", "sift"])
    parser.add_argument("source", type=Path, help="a .npy image, or a folder of photos")
    parser.add_argument("target", type=Path, help="a .npy file, or a folder")
    parser.add_argument("--scheduler", help="the address of a running cluster")
    options = parser.parse_args()

    local = {} if options.scheduler else {"dashboard_address": None}
    with Client(options.scheduler, **local) as client:
        tercet.dask.assign_devices(client)
        if options.job == "pool":
            tc.save(options.target, pool(options.source).compute())
            return
        options.target.mkdir(parents=True, exist_ok=True)
        for name, found in sift(client, options.source).items():
            arrays = {"xy": found.xy, "descriptors": found.descriptors}
            tc.save(options.target / f"{name}.npz", arrays)
            print(f"{name}: {len(found)} features")


if __name__ == "__main__":
    main()
