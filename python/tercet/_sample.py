"""Sampling images at given coordinates."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from tercet import _core
from tercet._array import Array

__all__ = ["affine_grid", "grid_sample", "grid_sample_backward"]

_Mode: TypeAlias = Literal["bilinear"]
_PaddingMode: TypeAlias = Literal["zeros", "border", "reflection"]


def grid_sample(
    x: Array,
    grid: Array,
    mode: _Mode = "bilinear",
    padding_mode: _PaddingMode = "zeros",
    align_corners: bool = False,
) -> Array:
    """Samples [N, C, H, W] at the points of [N, h, w, 2], which are (x, y) in -1..1."""
    return _core.grid_sample(x, grid, mode, padding_mode, align_corners)


def grid_sample_backward(
    grad: Array,
    x: Array,
    grid: Array,
    mode: _Mode = "bilinear",
    padding_mode: _PaddingMode = "zeros",
    align_corners: bool = False,
) -> tuple[Array, Array]:
    """The gradients of x and of the grid, given that of `grid_sample`'s result."""
    return _core.grid_sample_backward(grad, x, grid, mode, padding_mode, align_corners)


def affine_grid(theta: Array, size: Sequence[int], align_corners: bool = False) -> Array:
    """The [N, H, W, 2] grid of [N, 2, 3] affine maps. `size` is (H, W) or (N, C, H, W)."""
    return _core.affine_grid(theta, size, align_corners)
