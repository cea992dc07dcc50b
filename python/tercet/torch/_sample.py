"""Sampling images at given coordinates."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor

import tercet as tc
from tercet.torch._arguments import HALVES, Pair, coordinates_for, with_plane
from tercet.torch._guest import run, run_on_images
from tercet.torch._library import Function, Gradient, define, define_linear


def _fake_gradients(grad: Tensor, x: Tensor, points: Tensor, needed: Any, *_: Any) -> Any:
    nothing = partial(x.new_empty, 0, dtype=torch.float32)
    return (
        with_plane(grad, x.shape[-2:]) if needed[0] else nothing(),
        points.new_empty(points.shape) if needed[1] else nothing(),
    )


def _define_sampler(
    name: str, points: str, parameters: str, kernel: Function, adjoint: Function, fake: Function
) -> Any:
    """An operator of an image and of `points` that say where to sample it. Both have gradients."""
    tensors = f"Tensor x, Tensor {points}"
    backward = define(
        f"{name}_backward(Tensor grad, {tensors}, bool[2] needed, {parameters})"
        " -> (Tensor, Tensor)",
        adjoint,
        _fake_gradients,
    )

    def compute(needed: Sequence[bool], grad: Tensor, x: Tensor, where: Tensor, *rest: Any) -> Any:
        grad_x, grad_points = backward(grad, x, where, needed[:2], *rest)
        return grad_x if needed[0] else None, grad_points if needed[1] else None

    gradient = Gradient(lambda _, *arguments: arguments, compute)
    return define(f"{name}({tensors}, {parameters}) -> Tensor", kernel, fake, gradient)


_grid_sample = _define_sampler(
    "grid_sample",
    "grid",
    "str mode, str padding_mode, bool align_corners",
    lambda x, grid, *options: run_on_images(tc.grid_sample, [x, grid], *options),
    lambda grad, x, grid, needed, *options: run_on_images(
        partial(tc.grid_sample_backward, need_grad_x=needed[0], need_grad_grid=needed[1]),
        [grad, x, grid],
        *options,
        images=1,
    ),
    lambda x, grid, *_: with_plane(x, grid.shape[1:3]),
)
_transform = _define_sampler(
    "spatial_transformer",
    "theta",
    "SymInt[] size, str mode, str padding_mode, bool align_corners",
    lambda x, theta, size, mode, padding_mode, align_corners: run_on_images(
        partial(tc.spatial_transformer, mode=mode, padding_mode=padding_mode),
        [x, theta],
        size,
        align_corners,
    ),
    lambda grad, x, theta, needed, size, mode, padding_mode, align_corners: run_on_images(
        partial(
            tc.spatial_transformer_backward,
            mode=mode,
            padding_mode=padding_mode,
            need_grad_x=needed[0],
            need_grad_theta=needed[1],
        ),
        [grad, x, theta],
        align_corners,
        images=1,
    ),
    lambda x, theta, size, *_: with_plane(x, size[-2:]),
)


def _fake_grid(theta: Tensor, size: Pair, _: bool) -> Tensor:
    return theta.new_empty((theta.shape[0], *size[-2:], 2))


_affine_grid, _ = define_linear(
    "affine_grid",
    "SymInt[] size, bool align_corners",
    lambda theta, *options: run(tc.affine_grid, [theta], *options),
    lambda grad, shape, size, align_corners: run(tc.affine_grid_backward, [grad], align_corners),
    _fake_grid,
)


def grid_sample(
    input: Tensor,
    grid: Tensor,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool | None = None,
) -> Tensor:
    """As `torch.nn.functional.grid_sample` of [N, C, H, W]. The grid may always be float32."""
    grid = coordinates_for(input, grid)
    return _grid_sample(input, grid, mode, padding_mode, bool(align_corners))


def affine_grid(theta: Tensor, size: Sequence[int], align_corners: bool | None = None) -> Tensor:
    """As `torch.nn.functional.affine_grid` of [N, 2, 3]. `size` is (N, C, H, W) or (H, W)."""
    if theta.dtype in HALVES and torch.is_autocast_enabled("cuda" if theta.is_cuda else "cpu"):
        theta = theta.float()  # A bfloat16 grid cannot name each of a few hundred pixels.
    return _affine_grid(theta, size, bool(align_corners))


def spatial_transformer(
    input: Tensor,
    theta: Tensor,
    size: Sequence[int],
    align_corners: bool | None = None,
    *,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
) -> Tensor:
    """`grid_sample(input, affine_grid(theta, size))` in one pass, with no grid stored."""
    theta = coordinates_for(input, theta)
    return _transform(input, theta, size, mode, padding_mode, bool(align_corners))
