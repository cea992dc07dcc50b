"""Resizing."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

import tercet as tc
from tercet.torch._arguments import Pair, Size, pair, plane_of, with_input_plane, with_plane
from tercet.torch._average import adaptive_avg_pool2d
from tercet.torch._guest import run_on_images
from tercet.torch._library import define_linear

_SMOOTH = ("bilinear", "bicubic")
_MODES = ("nearest", "nearest-exact", *_SMOOTH, "area")

_resize, _ = define_linear(
    "resize",
    "SymInt[2] size, str mode, bool align_corners, bool antialias",
    lambda x, *options: run_on_images(tc.resize, [x], *options),
    lambda grad, shape, size, *options: run_on_images(tc.resize_backward, [grad], shape, *options),
    lambda x, size, *_: with_plane(x, size),
    with_input_plane,
)


def _scaled(side: int, factor: Any, may_round: bool) -> Any:
    if factor == int(factor):  # This keeps a symbolic side an integer expression.
        return side * int(factor)
    scaled = torch.sym_int(side * factor)
    if not may_round and abs(scaled - side * factor) > 1e-6:
        raise ValueError(
            "interpolate: scale_factor does not give a whole number of pixels; give size, or"
            " recompute_scale_factor=True"
        )
    return scaled


def _check_options(input: Tensor, mode: str, align_corners: bool | None, antialias: bool) -> None:
    if input.dim() != 4:
        raise ValueError(f"interpolate: input must be [N, C, H, W], not {list(input.shape)}")
    if mode not in _MODES:
        raise ValueError(f"interpolate: mode must be one of {_MODES}, not {mode!r}")
    if mode not in _SMOOTH and (align_corners is not None or antialias):
        raise ValueError(
            f"interpolate: align_corners and antialias need a mode of {_SMOOTH}, not {mode!r}"
        )


def _check_nearest(plane: Pair, size: Pair) -> None:
    """PyTorch's "nearest" is half a pixel off, which shows unless each pixel is just repeated."""
    if any(old > 0 and new % old != 0 for old, new in zip(plane, size, strict=True)):
        raise ValueError(
            "interpolate: mode 'nearest' takes only whole multiples of the input's size; for any"
            " other, use 'nearest-exact'"
        )


def interpolate(
    input: Tensor,
    size: Size | None = None,
    scale_factor: float | Sequence[float] | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
    antialias: bool = False,
) -> Tensor:
    """As `torch.nn.functional.interpolate` of [N, C, H, W].

    Where PyTorch would shift the image, this raises instead: for "nearest" at other than a whole
    multiple, and for a `scale_factor` that gives part of a pixel and is not recomputed.
    """
    _check_options(input, mode, align_corners, antialias)
    if (size is None) == (scale_factor is None):
        raise ValueError("interpolate: give exactly one of size and scale_factor")
    height, width = plane = plane_of(input)
    if size is None:
        down, across = pair("scale_factor", scale_factor)
        may_round = bool(recompute_scale_factor or align_corners or mode == "area")
        size = _scaled(height, down, may_round), _scaled(width, across, may_round)
    size = pair("size", size)
    if mode == "area":
        return adaptive_avg_pool2d(input, size)
    if mode == "nearest":
        _check_nearest(plane, size)
    return _resize(input, size, mode.removesuffix("-exact"), bool(align_corners), antialias)
