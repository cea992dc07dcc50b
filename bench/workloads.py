"""The rows of the tables in docs/performance.md."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import array_ops as arrays
import features
import image_ops as ops
import torch
from image_ops import noise
from trial import Op, Stage, Tensor, Trial, prepare

Makers: TypeAlias = dict[str, Callable[[], Op]]


@dataclass(frozen=True)
class Workload:
    """Its inputs are made only if it is going to be timed."""

    name: str
    prepare: Callable[[Stage], Trial]
    is_headline: bool = False


def from_ops(makers: Makers, *, is_headline: bool = False) -> list[Workload]:
    def trial(make: Callable[[], Op], stage: Stage) -> Trial:
        return prepare(make(), stage)

    return [Workload(name, partial(trial, make), is_headline) for name, make in makers.items()]


@dataclass(frozen=True)
class Inputs:
    """The table's images, each made anew. `scale` multiplies their number, or that of the boxes."""

    is_gpu: bool
    scale: int = 1
    channels_last: bool = False

    @property
    def frames(self) -> int:
        return self.scale * (8 if self.is_gpu else 1)

    @property
    def boxes(self) -> int:
        return self.scale * (1000 if self.is_gpu else 100)

    def _batch(self, share: int, *shape: int) -> Tensor:
        count = self.scale * (64 if self.is_gpu else 4) // share
        return noise(count, *shape, channels_last=self.channels_last)

    def small(self) -> Tensor:
        return self._batch(2, 64, 56, 56)

    def pooled(self) -> Tensor:
        return self._batch(1, 64, 112, 112)

    def maps(self) -> Tensor:
        return self._batch(2, 64, 112, 112)

    def tiles(self) -> Tensor:
        return noise(self.frames, 1, 1024, 1024)

    def regions(self) -> Tensor:
        return noise(2, 256, 50, 68, channels_last=self.channels_last)

    def video(self, dtype: Any = torch.float32) -> Tensor:
        return noise(self.frames, 3, 1080, 1920, dtype=dtype, channels_last=self.channels_last)


def headline_ops(x: Inputs) -> Makers:
    return {
        "unfold_3x3": lambda: ops.unfold(x.small(), 3, padding=1),
        "unfold_8x8": lambda: ops.unfold(x.tiles(), 8, stride=4),
        "fold_3x3": lambda: ops.fold(x.small(), 3, padding=1),
        "max_pool_argmax": lambda: ops.max_pool_argmax(x.pooled(), 3, 2, 1),
        "max_pool_argmax_float16": lambda: ops.max_pool_argmax(x.pooled().half(), 3, 2, 1),
        "max_pool_backward": lambda: ops.max_pool_backward(x.pooled(), 3, 2, 1),
        "avg_pool": lambda: ops.avg_pool(x.pooled(), 3, 2, 1),
        "roi_pool": lambda: ops.roi_pool(x.regions(), x.boxes),
        "roi_align": lambda: ops.roi_align(x.regions(), x.boxes),
        "grid_sample_maps": lambda: ops.grid_sample(x.maps()),
        "grid_sample_maps_backward": lambda: ops.grid_sample_backward(x.maps()),
        "grid_sample_1080p": lambda: ops.grid_sample(x.video()),
        "grid_sample_1080p_backward": lambda: ops.grid_sample_backward(x.video()),
    }


def other_ops(x: Inputs) -> Makers:
    length, side = (2**26, 8192) if x.is_gpu else (2**23, 2048)
    return {
        "unwrap_3x3": lambda: ops.unwrap(x.small(), 3, padding=1),
        "unwrap_8x8": lambda: ops.unwrap(x.tiles(), 8, stride=4),
        "wrap_3x3": lambda: ops.wrap(x.small(), 3, padding=1),
        "max_pool": lambda: ops.max_pool(x.pooled(), 3, 2, 1),
        "avg_pool_backward": lambda: ops.avg_pool_backward(x.pooled(), 3, 2, 1),
        "adaptive_avg_pool": lambda: ops.adaptive_avg_pool(x.pooled(), 7),
        "adaptive_max_pool": lambda: ops.adaptive_max_pool(x.pooled(), 7),
        "roi_pool_backward": lambda: ops.roi_pool_backward(x.regions(), x.boxes),
        "roi_pool_backward_one_pixel": lambda: ops.roi_pool_backward(x.regions(), x.boxes, 1e-3),
        "roi_align_backward": lambda: ops.roi_align_backward(x.regions(), x.boxes),
        "roi_align_backward_one_pixel": lambda: ops.roi_align_backward(x.regions(), x.boxes, 1e-3),
        "nms": lambda: ops.nms(5000),
        "grid_sample_maps_backward_one_pixel": lambda: ops.one_pixel_backward(x.maps()),
        "grid_sample_1080p_backward_one_pixel": lambda: ops.one_pixel_backward(x.video()),
        "grid_sample_bicubic": lambda: ops.grid_sample(x.video(), "bicubic"),
        "grid_sample_bicubic_backward": lambda: ops.grid_sample_backward(x.video(), "bicubic"),
        "affine_grid": lambda: ops.affine_grid(x.frames, 3, 1080, 1920),
        "spatial_transformer": lambda: ops.spatial_transformer(x.video()),
        "resize_double": lambda: ops.resize(x.small(), 2),
        "resize_double_backward": lambda: ops.resize_backward(x.small(), 2),
        "resize_antialias": lambda: ops.resize(x.video(), 0.3, antialias=True),
        "gaussian_blur": lambda: ops.gaussian_blur(x.video(), 2),
        "expression": lambda: arrays.expression(length),
        "normalise_uint8": lambda: arrays.normalise(x.video(dtype=torch.uint8)),
        "cast_to_float16": lambda: arrays.cast_to_float16(length),
        "sum": lambda: arrays.total(length),
        "column_sums": lambda: arrays.column_sums(side),
        "row_argmax": lambda: arrays.row_argmax(side),
        "cumulative_sum": lambda: arrays.cumulative_sum(length),
        "sort": lambda: arrays.sort(length),
        "transpose": lambda: arrays.transpose(side),
        "take_rows": lambda: arrays.take_rows(side),
        "matmul": lambda: arrays.matmul(side // 2),
        "conv2d": lambda: arrays.conv2d(x.small()),
    }


def table(is_gpu: bool, photo: Path) -> list[Workload]:
    return [
        *from_ops(headline_ops(Inputs(is_gpu)), is_headline=True),
        *from_ops(other_ops(Inputs(is_gpu))),
        Workload("sift", partial(features.sift, photo)),
        Workload("match", partial(features.match, 16384 if is_gpu else 10000)),
    ]
