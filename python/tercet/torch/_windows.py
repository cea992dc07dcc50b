"""Sliding windows."""

from collections.abc import Sequence

from torch import Tensor

import tercet as tc
from tercet.torch._arguments import WINDOW, Pair, Size, count_windows, pair, window_of
from tercet.torch._guest import run
from tercet.torch._library import define_linear


def _run_unfold(x: Tensor, size: Pair, stride: Pair, padding: Pair, dilation: Pair) -> Tensor:
    return run(lambda x: tc.unfold(x, size, stride=stride, padding=padding, dilation=dilation), [x])


def _run_fold(
    columns: Tensor, shape: Sequence[int], size: Pair, stride: Pair, padding: Pair, dilation: Pair
) -> Tensor:
    return run(
        lambda x: tc.fold(x, shape[-2:], size, stride=stride, padding=padding, dilation=dilation),
        [columns],
    )


def _fake_unfold(x: Tensor, size: Pair, *placement: Pair) -> Tensor:
    *batch, channels, height, width = x.shape
    stride, padding, dilation = placement
    rows, columns = count_windows((height, width), size, stride, padding, dilation)
    return x.new_empty((*batch, channels * size[0] * size[1], rows * columns))


def _fake_fold(columns: Tensor, output_size: Pair, size: Pair, *_: Pair) -> Tensor:
    *batch, rows, _windows = columns.shape
    return columns.new_empty((*batch, rows // (size[0] * size[1]), *output_size))


_unfold, _ = define_linear("unfold", WINDOW, _run_unfold, _run_fold, _fake_unfold)
_fold, _ = define_linear(
    "fold",
    f"SymInt[2] output_size, {WINDOW}",
    _run_fold,
    lambda grad, input_shape, output_size, *window: _run_unfold(grad, *window),
    _fake_fold,
)


def unfold(
    input: Tensor, kernel_size: Size, dilation: Size = 1, padding: Size = 0, stride: Size = 1
) -> Tensor:
    """As `torch.nn.functional.unfold`: [N, C, H, W] to [N, C * kh * kw, L], for any dtype."""
    return _unfold(input, *window_of(kernel_size, stride, padding, dilation))


def fold(
    input: Tensor,
    output_size: Size,
    kernel_size: Size,
    dilation: Size = 1,
    padding: Size = 0,
    stride: Size = 1,
) -> Tensor:
    """As `torch.nn.functional.fold`: the adjoint of `unfold`, where overlaps add."""
    window = window_of(kernel_size, stride, padding, dilation)
    return _fold(input, pair("output_size", output_size), *window)
