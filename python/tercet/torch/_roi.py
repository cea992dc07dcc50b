"""Regions of interest, and the suppression of overlapping boxes."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

import tercet as tc
from tercet.torch._arguments import HALVES, Pair, Size, coordinates_for, pair
from tercet.torch._guest import run
from tercet.torch._library import Gradient, define, define_linear, like_input

_REGIONS = "Tensor rois, SymInt[2] output_size, float spatial_scale"


def _fake_regions(x: Tensor, rois: Tensor, plane: Pair, *_: object) -> Tensor:
    return x.new_empty((rois.shape[0], x.shape[1], *plane))


def _fake_pool(*arguments: Any) -> tuple[Tensor, Tensor]:
    values = _fake_regions(*arguments)
    return values, torch.empty_like(values, dtype=torch.int32)


_pool_backward = define(
    "roi_pool_backward(Tensor grad, SymInt[] input_shape, Tensor rois, Tensor argmax,"
    " float spatial_scale) -> Tensor",
    lambda grad, shape, rois, argmax, scale: run(
        tc.roi_pool_backward, [grad, rois, argmax], shape, scale
    ),
    like_input,
)
_pool = define(
    f"roi_pool(Tensor x, {_REGIONS}) -> (Tensor, Tensor)",
    lambda x, rois, *options: run(tc.roi_pool, [x, rois], *options),
    _fake_pool,
    Gradient(
        lambda result, x, rois, plane, scale: (x.shape, rois, result[1], scale),
        lambda needed, *values: (_pool_backward(*values),) if needed[0] else (),
    ),
)
_align, _ = define_linear(
    "roi_align",
    f"{_REGIONS}, int sampling_ratio, bool aligned",
    lambda x, rois, *options: run(tc.roi_align, [x, rois], *options),
    lambda grad, shape, rois, plane, *options: run(
        tc.roi_align_backward, [grad, rois], shape, *options
    ),
    _fake_regions,
)


def _fake_nms(boxes: Tensor, *_: object) -> Tensor:
    return boxes.new_empty(torch.library.get_ctx().new_dynamic_size(), dtype=torch.int64)


# The host has to learn how many boxes are kept.
_WAITS = (torch.Tag.dynamic_output_shape, torch.Tag.cudagraph_unsafe)

_nms = define(
    "nms(Tensor boxes, Tensor scores, float iou_threshold) -> Tensor",
    lambda boxes, scores, threshold: run(tc.nms, [boxes, scores], threshold),
    _fake_nms,
    tags=_WAITS,
)
_batched_nms = define(
    "batched_nms(Tensor boxes, Tensor scores, Tensor classes, float iou_threshold) -> Tensor",
    lambda boxes, scores, classes, threshold: run(
        lambda boxes, scores, classes: tc.nms(boxes, scores, threshold, classes=classes),
        [boxes, scores, classes],
    ),
    _fake_nms,
    tags=_WAITS,
)


def _rois_for(x: Tensor, boxes: Tensor | Sequence[Tensor]) -> Tensor:
    """[K, 5], which has no gradient, from itself or from the [L, 4] boxes of each image."""
    if isinstance(boxes, Tensor):
        return coordinates_for(x, boxes.detach() if boxes.requires_grad else boxes)
    rows = []
    for image, corners in enumerate(boxes):
        if corners.dim() != 2 or corners.shape[1] != 4:
            raise ValueError(f"boxes[{image}] must be [L, 4], not {list(corners.shape)}")
        # Half precision cannot number more than a few hundred images.
        wide = corners.float() if corners.dtype in HALVES else corners
        rows.append(torch.constant_pad_nd(wide.detach(), (1, 0), image))
    return torch.cat(rows) if rows else x.new_empty((0, 5), dtype=torch.float32)


def roi_pool(
    input: Tensor, boxes: Tensor | Sequence[Tensor], output_size: Size, spatial_scale: float = 1.0
) -> Tensor:
    """As `torchvision.ops.roi_pool`. `boxes` is [K, 5], or a list of [L, 4] for each image."""
    plane = pair("output_size", output_size)
    return _pool(input, _rois_for(input, boxes), plane, spatial_scale)[0]


def roi_align(
    input: Tensor,
    boxes: Tensor | Sequence[Tensor],
    output_size: Size,
    spatial_scale: float = 1.0,
    sampling_ratio: int = -1,
    aligned: bool = False,
) -> Tensor:
    """As `torchvision.ops.roi_align`. `boxes` is [K, 5], or a list of [L, 4] for each image."""
    plane = pair("output_size", output_size)
    return _align(input, _rois_for(input, boxes), plane, spatial_scale, sampling_ratio, aligned)


def nms(boxes: Tensor, scores: Tensor, iou_threshold: float) -> Tensor:
    """As `torchvision.ops.nms`: the indices of the boxes that are kept, best first."""
    return _nms(boxes, scores, iou_threshold)


def batched_nms(boxes: Tensor, scores: Tensor, idxs: Tensor, iou_threshold: float) -> Tensor:
    """As `torchvision.ops.batched_nms`: `nms` among the boxes that have the same `idxs`."""
    classes = idxs.long() if idxs.is_floating_point() else idxs  # Often a column of detections.
    return _batched_nms(boxes, scores, classes, iou_threshold)
