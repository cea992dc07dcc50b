"""Sampling images at given coordinates."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from tercet import _core
from tercet._array import Array
from tercet._windows import Size

__all__ = [
    "GridSampleGradients",
    "SpatialTransformerGradients",
    "affine_grid",
    "affine_grid_backward",
    "grid_sample",
    "grid_sample_backward",
    "spatial_transformer",
    "spatial_transformer_backward",
    "warp_perspective",
]

Mode: TypeAlias = Literal["bilinear", "nearest", "bicubic"]
_PaddingMode: TypeAlias = Literal["zeros", "border", "reflection"]


class GridSampleGradients(NamedTuple):
    """The result of `grid_sample_backward`."""

    grad_x: Array | None
    grad_grid: Array | None


class SpatialTransformerGradients(NamedTuple):
    """The result of `spatial_transformer_backward`."""

    grad_x: Array | None
    grad_theta: Array | None


def grid_sample(
    x: Array,
    grid: Array,
    mode: Mode = "bilinear",
    padding_mode: _PaddingMode = "zeros",
    align_corners: bool = False,
) -> Array:
    """Samples [N, C, H, W] at the points of [N, h, w, 2], which are (x, y) in -1..1."""
    return _core.grid_sample(x, grid, mode, padding_mode, align_corners)


def grid_sample_backward(
    grad: Array,
    x: Array,
    grid: Array,
    mode: Mode = "bilinear",
    padding_mode: _PaddingMode = "zeros",
    align_corners: bool = False,
    *,
    need_grad_x: bool = True,
    need_grad_grid: bool = True,
) -> GridSampleGradients:
    """The gradients of x and of the grid, given that of `grid_sample`'s result.

    One that is not needed is not computed, and is None.
    """
    gradients = _core.grid_sample_backward(
        grad, x, grid, mode, padding_mode, align_corners, need_grad_x, need_grad_grid
    )
    return GridSampleGradients(*gradients)


def affine_grid(theta: Array, size: Sequence[int], align_corners: bool = False) -> Array:
    """The [N, H, W, 2] grid of [N, 2, 3] affine maps. `size` is (H, W) or (N, C, H, W)."""
    return _core.affine_grid(theta, size, align_corners)


def affine_grid_backward(grad: Array, align_corners: bool = False) -> Array:
    """The gradient of theta, given that of `affine_grid`'s result."""
    return _core.affine_grid_backward(grad, align_corners)


def spatial_transformer(
    x: Array,
    theta: Array,
    size: Sequence[int],
    align_corners: bool = False,
    *,
    mode: Mode = "bilinear",
    padding_mode: _PaddingMode = "zeros",
) -> Array:
    """`grid_sample` at the points of `affine_grid`, which are not stored."""
    return _core.spatial_transformer(x, theta, size, mode, padding_mode, align_corners)


def spatial_transformer_backward(
    grad: Array,
    x: Array,
    theta: Array,
    align_corners: bool = False,
    *,
    mode: Mode = "bilinear",
    padding_mode: _PaddingMode = "zeros",
    need_grad_x: bool = True,
    need_grad_theta: bool = True,
) -> SpatialTransformerGradients:
    """The gradients of x and of theta, given that of `spatial_transformer`'s result.

    One that is not needed is not computed, and is None.
    """
    gradients = _core.spatial_transformer_backward(
        grad, x, theta, mode, padding_mode, align_corners, need_grad_x, need_grad_theta
    )
    return SpatialTransformerGradients(*gradients)


def warp_perspective(
    x: Array,
    homography: Array,
    size: Size,
    mode: Mode = "bilinear",
    padding_mode: _PaddingMode = "zeros",
) -> Array:
    """Warps [H, W], [C, H, W] or [N, C, H, W] to `size`, which is (height, width).

    The homography is [3, 3] or [N, 3, 3]. It maps input pixels to output pixels, whose centres lie
    on integers. A singular one gives NaN, which is 0 in uint8.
    """
    return _core.warp_perspective(x, homography, size, mode, padding_mode)
