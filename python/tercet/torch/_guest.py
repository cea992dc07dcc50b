"""Calls functions of Tercet arrays on tensors, with PyTorch's stream and allocator."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import torch
from torch import Tensor

import tercet as tc
from tercet import _core
from tercet._dtypes import BY_CODE, DType
from tercet.torch._arguments import is_channels_last

_TO_TORCH = [getattr(torch, dtype.name) for dtype in BY_CODE]
_FROM_TORCH = dict(zip(_TO_TORCH, BY_CODE, strict=True))


@cache
def _place(index: int) -> tuple[str, torch.device, Callable[[int], torch.UntypedStorage]]:
    """Both libraries' names for the device that `Tensor.get_device` gives, and its allocator."""
    name = "cpu" if index < 0 else f"cuda:{index}"
    device = torch.device(name)
    # Unlike torch.empty, a storage is not filled first when deterministic algorithms are on.
    return name, device, partial(torch.UntypedStorage, device=device)


def dtype_of(dtype: torch.dtype) -> DType:
    try:
        return _FROM_TORCH[dtype]
    except KeyError:
        raise TypeError(f"Tercet has no dtype for {dtype}") from None


def _describe(x: Tensor) -> tuple[object, ...]:
    return x.data_ptr(), x.shape, x.stride(), dtype_of(x.dtype), _place(x.get_device())[0]


def _to_tensor(result: tuple[Any, tuple[int, ...], int] | None, device: torch.device) -> Tensor:
    if result is None:
        return torch.empty(0, dtype=torch.float32, device=device)
    storage, shape, code = result
    if storage is None:
        return torch.empty(shape, dtype=_TO_TORCH[code], device=device)
    return torch.empty(0, dtype=_TO_TORCH[code], device=device).set_(storage, 0, shape)


def run(function: Callable[..., object], tensors: Sequence[Tensor], *options: object) -> Any:
    """`function(*arrays, *options)`, whose arrays show the tensors and must not be kept.

    Each result becomes a contiguous tensor with its own storage, and None an empty float32 one.
    """
    index = tensors[0].get_device()
    name, device, allocate = _place(index)
    stream = 0 if index < 0 else torch._C._cuda_getCurrentRawStream(index)
    descriptions = [_describe(x) for x in tensors]
    try:
        results = _core.call_as_guest(name, stream, allocate, function, descriptions, options)
    except MemoryError as error:  # More than the device has in all, so PyTorch was not asked.
        raise torch.OutOfMemoryError(str(error)) from None
    if len(results) == 1:
        return _to_tensor(results[0], device)
    return tuple([_to_tensor(result, device) for result in results])


def _show_channels_first(x: Tensor) -> None:
    """Permutes [N, H, W, C] in place, since an operator's result must not be a view."""
    count, height, width, channels = x.shape
    strides = height * width * channels, 1, width * channels, channels
    x.as_strided_((count, channels, height, width), strides)


def run_on_images(
    function: Callable[..., Any], tensors: Sequence[Tensor], *options: object, images: int = 2
) -> Any:
    """`run`, but up to the first `images` results are channels-last if the first tensor is."""
    if not is_channels_last(tensors[0]):
        return run(function, tensors, *options)

    def by_pixels(*arguments: object) -> tuple[tc.Array | None, ...]:
        results = _as_tuple(function(*arguments))
        return tuple(
            tc.permute_dims(each, (0, 2, 3, 1)) if at < images and each is not None else each
            for at, each in enumerate(results)
        )

    results = run(by_pixels, tensors, *options)
    for each in _as_tuple(results)[:images]:
        if each.dim() == 4:
            _show_channels_first(each)
    return results


def _as_tuple(results: Any) -> tuple[Any, ...]:
    return results if isinstance(results, tuple) else (results,)
