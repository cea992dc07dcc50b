"""The two lists of work: the table of docs/performance.md, and a sweep over other shapes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import array_ops as arrays
import features
import image_ops as ops
import torch
from image_ops import noise
from trial import Op, Stage, Tensor, Trial, prepare


@dataclass(frozen=True)
class Workload:
    """Its inputs are made only if it is going to be timed."""

    name: str
    prepare: Callable[[Stage], Trial]
    is_headline: bool = False


def from_ops(makers: dict[str, Callable[[], Op]], *, is_headline: bool = False) -> list[Workload]:
    def trial(make: Callable[[], Op], stage: Stage) -> Trial:
        return prepare(make(), stage)

    return [Workload(name, partial(trial, make), is_headline) for name, make in makers.items()]


def table(is_gpu: bool, photo: Path) -> list[Workload]:
    batch, frames, boxes = (64, 8, 1000) if is_gpu else (4, 1, 100)
    length, side = (2**26, 8192) if is_gpu else (2**23, 2048)
    small = partial(noise, batch // 2, 64, 56, 56)
    tiles = partial(noise, frames, 1, 1024, 1024)
    pooled = partial(noise, batch, 64, 112, 112)
    maps = partial(noise, batch // 2, 64, 112, 112)
    regions = partial(noise, 2, 256, 50, 68)
    video = partial(noise, frames, 3, 1080, 1920)

    headline = {
        "unfold_3x3": lambda: ops.unfold(small(), 3, padding=1),
        "unfold_8x8": lambda: ops.unfold(tiles(), 8, stride=4),
        "fold_3x3": lambda: ops.fold(small(), 3, padding=1),
        "max_pool_argmax": lambda: ops.max_pool_argmax(pooled(), 3, 2, 1),
        "max_pool_argmax_float16": lambda: ops.max_pool_argmax(pooled().half(), 3, 2, 1),
        "max_pool_backward": lambda: ops.max_pool_backward(pooled(), 3, 2, 1),
        "avg_pool": lambda: ops.avg_pool(pooled(), 3, 2, 1),
        "roi_pool": lambda: ops.roi_pool(regions(), boxes),
        "roi_align": lambda: ops.roi_align(regions(), boxes),
        "grid_sample_maps": lambda: ops.grid_sample(maps()),
        "grid_sample_maps_backward": lambda: ops.grid_sample_backward(maps()),
        "grid_sample_1080p": lambda: ops.grid_sample(video()),
        "grid_sample_1080p_backward": lambda: ops.grid_sample_backward(video()),
    }
    others = {
        "unwrap_3x3": lambda: ops.unwrap(small(), 3, padding=1),
        "unwrap_8x8": lambda: ops.unwrap(tiles(), 8, stride=4),
        "wrap_3x3": lambda: ops.wrap(small(), 3, padding=1),
        "max_pool": lambda: ops.max_pool(pooled(), 3, 2, 1),
        "avg_pool_backward": lambda: ops.avg_pool_backward(pooled(), 3, 2, 1),
        "adaptive_avg_pool": lambda: ops.adaptive_avg_pool(pooled(), 7),
        "adaptive_max_pool": lambda: ops.adaptive_max_pool(pooled(), 7),
        "roi_pool_backward": lambda: ops.roi_pool_backward(regions(), boxes),
        "roi_pool_backward_one_pixel": lambda: ops.roi_pool_backward(regions(), boxes, 1e-3),
        "roi_align_backward": lambda: ops.roi_align_backward(regions(), boxes),
        "roi_align_backward_one_pixel": lambda: ops.roi_align_backward(regions(), boxes, 1e-3),
        "nms": lambda: ops.nms(5000),
        "grid_sample_maps_backward_one_pixel": lambda: ops.one_pixel_backward(maps()),
        "grid_sample_1080p_backward_one_pixel": lambda: ops.one_pixel_backward(video()),
        "grid_sample_bicubic": lambda: ops.grid_sample(video(), "bicubic"),
        "grid_sample_bicubic_backward": lambda: ops.grid_sample_backward(video(), "bicubic"),
        "affine_grid": lambda: ops.affine_grid(frames, 3, 1080, 1920),
        "spatial_transformer": lambda: ops.spatial_transformer(video()),
        "resize_double": lambda: ops.resize(small(), 2),
        "resize_double_backward": lambda: ops.resize_backward(small(), 2),
        "resize_antialias": lambda: ops.resize(video(), 0.3, antialias=True),
        "gaussian_blur": lambda: ops.gaussian_blur(video(), 2),
        "expression": lambda: arrays.expression(length),
        "normalise_uint8": lambda: arrays.normalise(video(dtype=torch.uint8)),
        "cast_to_float16": lambda: arrays.cast_to_float16(length),
        "sum": lambda: arrays.total(length),
        "column_sums": lambda: arrays.column_sums(side),
        "row_argmax": lambda: arrays.row_argmax(side),
        "cumulative_sum": lambda: arrays.cumulative_sum(length),
        "sort": lambda: arrays.sort(length),
        "transpose": lambda: arrays.transpose(side),
        "take_rows": lambda: arrays.take_rows(side),
        "matmul": lambda: arrays.matmul(side // 2),
        "conv2d": lambda: arrays.conv2d(small()),
    }
    return [
        *from_ops(headline, is_headline=True),
        *from_ops(others),
        Workload("sift", partial(features.sift, photo)),
        Workload("match", partial(features.match, 16384 if is_gpu else 10000)),
    ]


def swept_images(is_gpu: bool) -> dict[str, Callable[[], Tensor]]:
    batch = 16 if is_gpu else 1
    maps = partial(noise, 2 * batch, 64, 56, 56)
    photos = partial(noise, batch, 3, 481, 643)
    return {
        "odd": partial(noise, 2 * batch, 61, 57, 59),
        "photo": photos,
        "4k": partial(noise, 1, 1, 2160, 3840),
        "7x7": partial(noise, 8 * batch, 1000, 7, 7),
        "one": partial(noise, 1, 64, 56, 56),
        "last": partial(maps, channels_last=True),
        "half": partial(maps, dtype=torch.float16),
        "byte": partial(photos, dtype=torch.uint8),
        "byte_last": partial(photos, dtype=torch.uint8, channels_last=True),
    }


def swept_ops(boxes: int) -> Iterator[tuple[str, Callable[[Tensor], Op], bool]]:
    """Each with its name, and whether it takes uint8."""

    def row(name: str, op: Callable[..., Op], *arguments: Any, **options: Any) -> Any:
        takes_bytes = not any(word in name for word in ("backward", "avg", "align"))
        takes_bytes &= op not in (ops.fold, ops.wrap)
        return name, lambda x: op(x, *arguments, **options), takes_bytes

    for size, stride, padding in [(2, 2, 0), (3, 1, 1), (3, 2, 1), (5, 2, 2), (9, 4, 4)]:
        window = f"{size}x{size}/{stride}"
        for op in (ops.unfold, ops.unwrap, ops.fold, ops.wrap):
            yield row(f"{op.__name__} {window}", op, size, stride=stride, padding=padding)
        pools = (ops.max_pool, ops.max_pool_argmax, ops.avg_pool)
        for pool in (*pools, ops.max_pool_backward, ops.avg_pool_backward):
            yield row(f"{pool.__name__} {window}", pool, size, stride, padding)
    for size in (1, 5):
        yield row(f"adaptive_avg_pool to {size}", ops.adaptive_avg_pool, size)
        yield row(f"adaptive_max_pool to {size}", ops.adaptive_max_pool, size)
    for region in (ops.roi_pool, ops.roi_pool_backward, ops.roi_align, ops.roi_align_backward):
        yield row(region.__name__, region, boxes)
    for mode in ops.CV_MODES:
        yield row(f"grid_sample {mode}", ops.grid_sample, mode)
        yield row(f"grid_sample_backward {mode}", ops.grid_sample_backward, mode)
        yield row(f"resize {mode} up", ops.resize, 1.7, mode)
        yield row(f"resize {mode} down", ops.resize, 0.4, mode)
    yield row("grid_sample_backward border", ops.grid_sample_backward, padding="border", zoom=2)
    yield row("spatial_transformer", ops.spatial_transformer)
    yield row("resize antialias", ops.resize, 0.3, antialias=True)
    yield row("resize_backward up", ops.resize_backward, 1.7)
    yield row("resize_backward down", ops.resize_backward, 0.4)
    yield row("gaussian_blur", ops.gaussian_blur, 1.2)


def sweep(is_gpu: bool) -> list[Workload]:
    def apply(op: Callable[[Tensor], Op], image: Callable[[], Tensor]) -> Op:
        return op(image())

    return from_ops(
        {
            f"{name} {kind}": partial(apply, op, image)
            for name, op, takes_bytes in swept_ops(500 if is_gpu else 50)
            for kind, image in swept_images(is_gpu).items()
            if takes_bytes or not kind.startswith("byte")
        }
    )
