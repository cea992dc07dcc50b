"""Average pooling."""

from collections.abc import Callable, Sequence
from typing import Any

from torch import Tensor

import tercet as tc
from tercet.torch._arguments import (
    HALVES,
    OptionalSize,
    Pair,
    Size,
    adaptive_size,
    clip_window,
    count_windows,
    plane_of,
    stride_or,
    window_of,
    with_input_plane,
    with_plane,
)
from tercet.torch._guest import run_on_images
from tercet.torch._library import define_linear

_DENSE = (1, 1)


def _whole_windows(plane: Pair, size: Pair, stride: Pair, padding: Pair, ceil_mode: bool) -> Any:
    """Padding that takes in any overhang, so that each window counts its whole area."""
    counts = count_windows(plane, size, stride, padding, _DENSE, ceil_mode)
    return [
        (pad, max(pad, (count - 1) * step + taps - length - pad))
        for length, taps, step, pad, count in zip(plane, size, stride, padding, counts, strict=True)
    ]


def _average(function: Callable[..., tc.Array], x: Tensor, plane: Pair, *window: Any) -> Tensor:
    """Either pass, of which `function` takes the array and then the window."""
    size, stride, padding, ceil_mode, count_include_pad, divisor = window
    if ceil_mode:
        size = clip_window(plane, size, stride, padding, _DENSE)
    if divisor is None:
        return run_on_images(function, [x], size, stride, padding, ceil_mode, count_include_pad)
    padding = _whole_windows(plane, size, stride, padding, ceil_mode)
    if not x.is_floating_point():
        raise TypeError(f"avg_pool2d: divisor_override needs a float input, not {x.dtype}")
    wide = (
        x.float() if x.dtype in HALVES else x
    )  # The means could underflow before they are scaled.
    means = run_on_images(function, [wide], size, stride, padding)
    return means.mul_(size[0] * size[1] / divisor).to(x.dtype)


def _run_backward(grad: Tensor, shape: Sequence[int], *window: Any) -> Tensor:
    def backward(grad: tc.Array, *options: Any) -> tc.Array:
        return tc.avg_pool2d_backward(grad, shape, *options)

    return _average(backward, grad, shape[-2:], *window)


def _fake(x: Tensor, size: Pair, stride: Pair, padding: Pair, ceil_mode: bool, *_: Any) -> Tensor:
    return with_plane(x, count_windows(plane_of(x), size, stride, padding, _DENSE, ceil_mode))


_pool, _ = define_linear(
    "avg_pool2d",
    "int[2] kernel_size, int[2] stride, int[2] padding, bool ceil_mode, bool count_include_pad,"
    " int? divisor_override",
    lambda x, *window: _average(tc.avg_pool2d, x, plane_of(x), *window),
    _run_backward,
    _fake,
    with_input_plane,
)
_adaptive, _ = define_linear(
    "adaptive_avg_pool2d",
    "SymInt[2] output_size",
    lambda x, plane: run_on_images(tc.adaptive_avg_pool2d, [x], plane),
    lambda grad, shape, plane: run_on_images(tc.adaptive_avg_pool2d_backward, [grad], shape),
    with_plane,
    with_input_plane,
)


def avg_pool2d(
    input: Tensor,
    kernel_size: Size,
    stride: Size | None = None,
    padding: Size = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Tensor:
    """As `torch.nn.functional.avg_pool2d`."""
    if divisor_override == 0:
        raise ValueError("avg_pool2d: divisor_override must not be 0")
    size, stride, padding, _ = window_of(kernel_size, stride_or(kernel_size, stride), padding, 1)
    return _pool(input, size, stride, padding, ceil_mode, count_include_pad, divisor_override)


def adaptive_avg_pool2d(input: Tensor, output_size: OptionalSize) -> Tensor:
    """As `torch.nn.functional.adaptive_avg_pool2d`. None in `output_size` keeps that side."""
    return _adaptive(input, adaptive_size(input, output_size))
