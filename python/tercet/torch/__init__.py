"""Tercet's operators with the signatures of PyTorch and torchvision. This needs `tercet[torch]`.

import tercet.torch as tt

loss = tt.grid_sample(images, grid).sum()
loss.backward()  # The same bits on every run.

They share the memory of CPU and CUDA tensors, run on PyTorch's current stream, allocate from its
allocator, and work under autograd, autocast and torch.compile.
"""

try:
    import torch as _torch  # noqa: F401
except ModuleNotFoundError as error:
    error.add_note("tercet.torch needs PyTorch: pip install 'tercet[torch]'")
    raise

from tercet.torch._average import adaptive_avg_pool2d, avg_pool2d
from tercet.torch._pool import adaptive_max_pool2d, max_pool2d, max_unpool2d
from tercet.torch._resize import interpolate
from tercet.torch._roi import batched_nms, nms, roi_align, roi_pool
from tercet.torch._sample import affine_grid, grid_sample, spatial_transformer
from tercet.torch._windows import fold, unfold

__all__ = [
    "adaptive_avg_pool2d",
    "adaptive_max_pool2d",
    "affine_grid",
    "avg_pool2d",
    "batched_nms",
    "fold",
    "grid_sample",
    "interpolate",
    "max_pool2d",
    "max_unpool2d",
    "nms",
    "roi_align",
    "roi_pool",
    "spatial_transformer",
    "unfold",
]
