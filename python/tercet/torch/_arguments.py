"""PyTorch's ways to give an argument, and shapes in a form that torch.compile can trace."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import torch
from torch import Tensor

Size: TypeAlias = int | Sequence[int]
OptionalSize: TypeAlias = int | Sequence[int | None] | None
Pair: TypeAlias = Sequence[int]

HALVES = (torch.float16, torch.bfloat16)

# The part of a schema that `window_of` fills.
WINDOW = "int[2] kernel_size, int[2] stride, int[2] padding, int[2] dilation"


def pair(name: str, size: Any) -> Pair:
    """(height, width), from one value or a sequence of one or two."""
    if not isinstance(size, (tuple, list)):
        return size, size
    if len(size) not in (1, 2):
        raise ValueError(f"{name} must be an integer or (height, width), not {len(size)} values")
    return size[0], size[-1]


def window_of(kernel_size: Size, stride: Size, padding: Size, dilation: Size) -> tuple[Pair, ...]:
    return (
        pair("kernel_size", kernel_size),
        pair("stride", stride),
        pair("padding", padding),
        pair("dilation", dilation),
    )


def stride_or(kernel_size: Size, stride: Size | None) -> Size:
    """A pool's stride, which is its window unless given."""
    if stride is None or (isinstance(stride, (tuple, list)) and not stride):
        return kernel_size
    return stride


def plane_of(x: Tensor) -> Pair:
    if x.dim() < 2:
        raise ValueError(f"input must be [..., H, W], not {list(x.shape)}")
    return x.shape[-2], x.shape[-1]


def adaptive_size(x: Tensor, output_size: OptionalSize) -> Pair:
    """None keeps a side as it is."""
    (height, width), plane = pair("output_size", output_size), plane_of(x)
    return plane[0] if height is None else height, plane[1] if width is None else width


def coordinates_for(x: Tensor, coordinates: Tensor) -> Tensor:
    """Under autocast, coordinates and images come in any mix of precisions."""
    is_mixed = coordinates.dtype in HALVES and coordinates.dtype != x.dtype
    return coordinates.float() if is_mixed else coordinates


def count_windows(
    plane: Pair, size: Pair, stride: Pair, padding: Pair, dilation: Pair, ceil_mode: bool = False
) -> list[int]:
    """The library's rule once more, since a fake kernel's extents may be symbols."""
    if min(stride) < 1:
        raise ValueError(f"stride must be at least 1, not {stride[0]}x{stride[1]}")
    counts = []
    for length, taps, step, pad, gap in zip(plane, size, stride, padding, dilation, strict=True):
        room = length + 2 * pad - (gap * (taps - 1) + 1)
        if ceil_mode:  # One more window may hang over the edge, if it starts inside the image.
            room = torch.sym_min(room + step - 1, length + pad - 1)
        if isinstance(room, int) and room < 0:
            raise ValueError(
                f"a window of {taps} does not fit a side of {length} with padding {pad}"
            )
        counts.append(room // step + 1)
    return counts


def clip_window(plane: Pair, size: Pair, stride: Pair, padding: Pair, dilation: Pair) -> Pair:
    """In ceil mode PyTorch lets a lone window be larger than the padded image, and Tercet does not.

    The part of it that fits gives the same result.
    """
    return [
        length + 2 * pad if gap == 1 and 0 < taps - (length + 2 * pad) < step else taps
        for length, taps, step, pad, gap in zip(plane, size, stride, padding, dilation, strict=True)
    ]


def is_channels_last(x: Tensor) -> bool:
    return (
        not x.is_contiguous()
        and x.dim() == 4
        and x.is_contiguous(memory_format=torch.channels_last)
    )


def with_plane(x: Tensor, plane: Pair) -> Tensor:
    """The fake result of `run_on_images`, where only the last two extents change."""
    layout = torch.channels_last if is_channels_last(x) else torch.contiguous_format
    return torch.empty(
        (*x.shape[:-2], *plane), dtype=x.dtype, device=x.device, memory_format=layout
    )


def with_input_plane(grad: Tensor, input_shape: Sequence[int], *_: object) -> Tensor:
    """The same for a backward pass."""
    return with_plane(grad, input_shape[-2:])
