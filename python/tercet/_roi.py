"""Regions of interest."""

from collections.abc import Sequence
from typing import NamedTuple

from tercet import _core
from tercet._array import Array
from tercet._windows import Size

__all__ = [
    "RoiPoolResult",
    "nms",
    "roi_align",
    "roi_align_backward",
    "roi_pool",
    "roi_pool_backward",
]


class RoiPoolResult(NamedTuple):
    """The maxima, and the int32 index h * W + w of each; -1 for an empty bin."""

    values: Array
    argmax: Array


def roi_pool(x: Array, rois: Array, output_size: Size, spatial_scale: float = 1.0) -> RoiPoolResult:
    """The maxima of [N, C, H, W] over a grid of bins in each box, and their int32 indices.

    A row of `rois` is an image's index, x1, y1, x2, y2. An empty bin gives 0 and -1, as does every
    bin of a row that names no image or holds a number that is not finite.
    """
    return RoiPoolResult(*_core.roi_pool(x, rois, output_size, spatial_scale))


def roi_pool_backward(
    grad: Array, rois: Array, argmax: Array, input_shape: Sequence[int], spatial_scale: float = 1.0
) -> Array:
    """The gradient of `roi_pool`'s x, with the same bits on every run.

    An `argmax` that is outside its own bin passes no gradient.
    """
    return _core.roi_pool_backward(grad, rois, argmax, input_shape, spatial_scale)


def roi_align(
    x: Array,
    rois: Array,
    output_size: Size,
    spatial_scale: float = 1.0,
    sampling_ratio: int = -1,
    aligned: bool = False,
) -> Array:
    """The means of bilinear samples of [N, C, H, W] over a grid of bins in each box.

    `rois` is as for `roi_pool`. A bin has `sampling_ratio` samples along each side, or if that is
    not positive, its length rounded up. `aligned` puts pixel centres on halves, and keeps the true
    extent of a box that is smaller than a pixel.
    """
    return _core.roi_align(x, rois, output_size, spatial_scale, sampling_ratio, aligned)


def roi_align_backward(
    grad: Array,
    rois: Array,
    input_shape: Sequence[int],
    spatial_scale: float = 1.0,
    sampling_ratio: int = -1,
    aligned: bool = False,
) -> Array:
    """The gradient of `roi_align`'s x, with the same bits on every run."""
    return _core.roi_align_backward(grad, rois, input_shape, spatial_scale, sampling_ratio, aligned)


def nms(
    boxes: Array,
    scores: Array,
    iou_threshold: float,
    *,
    classes: Array | None = None,
    max_output: int | None = None,
) -> Array:
    """The int64 indices of the boxes that non-maximum suppression keeps, best first.

    A row of `boxes` is x1, y1, x2, y2. Going down the scores, a box is kept unless its intersection
    over union with a kept box of its class is above `iou_threshold`. The lower index wins a tie,
    and NaN is the greatest score. A box that is empty, inverted or not finite overlaps nothing.
    """
    return _core.nms(boxes, scores, iou_threshold, classes, max_output)
