"""Each image op on shapes, dtypes and layouts that the table does not have."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import image_ops as ops
import torch
from image_ops import noise
from trial import Op, Tensor
from workloads import Workload, from_ops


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
