"""Max pooling, and its inverse."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

import tercet as tc
from tercet.torch._arguments import (
    WINDOW,
    OptionalSize,
    Pair,
    Size,
    adaptive_size,
    clip_window,
    count_windows,
    pair,
    plane_of,
    stride_or,
    window_of,
    with_input_plane,
    with_plane,
)
from tercet.torch._guest import dtype_of, run, run_on_images
from tercet.torch._library import Gradient, define, define_linear


def _gather(grad: Tensor, shape: Sequence[int], indices: Tensor, plane: Pair) -> Tensor:
    """An index outside its plane wrote nothing, so it reads nothing."""
    if grad.numel() == 0:
        return grad.new_zeros(shape)
    wanted = indices.flatten(-2).long()
    inside = wanted.clamp(0, plane[0] * plane[1] - 1)
    gathered = grad.new_empty(shape)
    rows = gathered.flatten(-2)
    torch.gather(grad.detach().flatten(-2), -1, inside, out=rows)
    rows.masked_fill_(inside != wanted, 0)
    return gathered


_unpool, _unpool_backward = define_linear(
    "max_unpool2d",
    "Tensor indices, SymInt[2] output_size",
    lambda values, indices, plane: run(tc.max_unpool2d, [values, indices], plane),
    _gather,
    lambda values, indices, plane: values.new_empty((*values.shape[:-2], *plane)),
)

# A backward pass adds each value where its index points, so its own gradient reads from there.
_GATHER = Gradient(
    lambda _, grad, shape, indices, *window: (indices, shape[-2:]),
    lambda _, grad, indices, plane: (_unpool_backward(grad, indices.shape, indices, plane),),
)


def _fitted(shape: Sequence[int], *window: Any) -> tuple[Any, ...]:
    size, stride, padding, dilation, ceil_mode = window
    if ceil_mode and len(shape) >= 2:
        size = clip_window(shape[-2:], size, stride, padding, dilation)
    return size, stride, padding, dilation, ceil_mode


def _fake_pool(x: Tensor, *window: Any) -> Tensor:
    return with_plane(x, count_windows(plane_of(x), *window))


def _with_indices(values: Tensor, dtype: torch.dtype) -> tuple[Tensor, Tensor]:
    return values, torch.empty_like(values, dtype=dtype)


_pool_backward = define(
    "max_pool2d_backward(Tensor grad, SymInt[] input_shape, Tensor indices,"
    f" {WINDOW}, bool ceil_mode) -> Tensor",
    lambda grad, shape, indices, *window: run_on_images(
        tc.max_pool2d_backward, [grad, indices], shape, *_fitted(shape, *window)
    ),
    with_input_plane,
    _GATHER,
)
_pool_with_indices = define(
    f"max_pool2d_with_indices(Tensor x, ScalarType index_dtype, {WINDOW}, bool ceil_mode)"
    " -> (Tensor, Tensor)",
    lambda x, dtype, *window: run_on_images(
        tc.max_pool2d_with_argmax, [x], *_fitted(x.shape, *window), dtype_of(dtype)
    ),
    lambda x, dtype, *window: _with_indices(_fake_pool(x, *window), dtype),
    Gradient(
        lambda result, x, dtype, *window: (x.shape, result[1], *window),
        lambda _, *values: (_pool_backward(*values),),
    ),
)


def _search_again(_: object, grad: Tensor, x: Tensor, *window: Any) -> tuple[Tensor]:
    """For a graph that was traced without gradients, and is then trained."""
    indices = _pool_with_indices(x.detach(), torch.int32, *window)[1]
    return (_pool_backward(grad, x.shape, indices, *window),)


_pool = define(
    f"max_pool2d(Tensor x, {WINDOW}, bool ceil_mode) -> Tensor",
    lambda x, *window: run_on_images(tc.max_pool2d, [x], *_fitted(x.shape, *window)),
    _fake_pool,
    Gradient(lambda _, *arguments: arguments, _search_again),
)

_adaptive_backward = define(
    "adaptive_max_pool2d_backward(Tensor grad, SymInt[] input_shape, Tensor indices) -> Tensor",
    lambda grad, shape, indices: run_on_images(
        tc.adaptive_max_pool2d_backward, [grad, indices], shape
    ),
    with_input_plane,
    _GATHER,
)
_adaptive = define(
    "adaptive_max_pool2d(Tensor x, ScalarType index_dtype, SymInt[2] output_size)"
    " -> (Tensor, Tensor)",
    lambda x, dtype, plane: run_on_images(
        tc.adaptive_max_pool2d_with_argmax, [x], plane, dtype_of(dtype)
    ),
    lambda x, dtype, plane: _with_indices(with_plane(x, plane), dtype),
    Gradient(
        lambda result, x, *_: (x.shape, result[1]),
        lambda _, *values: (_adaptive_backward(*values),),
    ),
)


def max_pool2d(
    input: Tensor,
    kernel_size: Size,
    stride: Size | None = None,
    padding: Size = 0,
    dilation: Size = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    """As `torch.nn.functional.max_pool2d`: the maxima, and with `return_indices` their places."""
    window = window_of(kernel_size, stride_or(kernel_size, stride), padding, dilation)
    if return_indices:
        return _pool_with_indices(input, torch.int64, *window, ceil_mode)
    if input.requires_grad and torch.is_grad_enabled():
        return _pool_with_indices(input, torch.int32, *window, ceil_mode)[0]
    return _pool(input, *window, ceil_mode)


def adaptive_max_pool2d(
    input: Tensor, output_size: OptionalSize, return_indices: bool = False
) -> Any:
    """As `torch.nn.functional.adaptive_max_pool2d`. None in `output_size` keeps that side."""
    plane = adaptive_size(input, output_size)
    if return_indices:
        return _adaptive(input, torch.int64, plane)
    return _adaptive(input, torch.int32, plane)[0]


def max_unpool2d(
    input: Tensor,
    indices: Tensor,
    kernel_size: Size,
    stride: Size | None = None,
    padding: Size = 0,
    output_size: Sequence[int] | None = None,
) -> Tensor:
    """As `torch.nn.functional.max_unpool2d`: zeros, with each value at its index.

    An index outside its plane is passed over.
    """
    if output_size is None:
        size, step, pad, _ = window_of(kernel_size, stride_or(kernel_size, stride), padding, 1)
        sides = plane_of(input)
        output_size = [(sides[at] - 1) * step[at] + size[at] - 2 * pad[at] for at in range(2)]
    elif len(output_size) == input.dim():
        output_size = output_size[-2:]
    return _unpool(input, indices, pair("output_size", output_size))
