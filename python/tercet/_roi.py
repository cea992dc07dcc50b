"""Regions of interest."""

from tercet import _core
from tercet._array import Array
from tercet._windows import Size

__all__ = ["roi_pool"]


def roi_pool(
    x: Array, rois: Array, output_size: Size, spatial_scale: float = 1.0
) -> tuple[Array, Array]:
    """The maxima of [N, C, H, W] over a grid of bins in each box, and their int32 indices.

    A row of `rois` is an image's index, x1, y1, x2, y2. An empty bin gives 0 and -1, as does every
    bin of a row that names no image or holds a number that is not finite.
    """
    return _core.roi_pool(x, rois, output_size, spatial_scale)
