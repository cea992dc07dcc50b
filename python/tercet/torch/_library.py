"""Registers operators with PyTorch's dispatcher, as `torch.ops.tercet.*`.

An operator has a kernel, a fake kernel that only gives shapes, and perhaps a gradient. A trip
through the dispatcher to Python costs as much as all the rest of a small call, and
`torch.library.custom_op` makes two. Here a compiled graph makes one, and an eager call none unless
something watches it: a mode, a tensor subclass, a transform, a tracer or the profiler.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import torch
from torch import Tensor
from torch.autograd import forward_ad, profiler

Function: TypeAlias = Callable[..., Any]

_LIBRARY = torch.library.Library("tercet", "DEF")
_BACKENDS = ("CPU", "CUDA")


def _bits_of(*names: str) -> int:
    keys = torch._C.DispatchKeySet(torch._C.DispatchKey.Undefined)
    for name in names:
        keys = keys.add(getattr(torch._C.DispatchKey, name))
    return int(keys.raw_repr())


# Any dispatch key but those of a dense tensor and of an idle thread.
_SPECIAL_KEYS = ~_bits_of(
    "ADInplaceOrView",
    "BackendSelect",
    *(layer + backend for layer in ("", "Autograd", "Autocast") for backend in _BACKENDS),
)


def _is_unwatched(tensors: Sequence[object]) -> bool:
    if profiler._is_profiler_enabled or torch.overrides.has_torch_function(tensors):
        return False
    bits: int = torch._C._dispatch_tls_local_include_set().raw_repr()
    for each in tensors:
        if not isinstance(each, Tensor):
            return False  # The dispatcher says what is wrong.
        bits |= torch._C._dispatch_keys(each).raw_repr()
    return not bits & _SPECIAL_KEYS


class Gradient(NamedTuple):
    """How to differentiate an operator's first result.

    `keep(result, *arguments)` chooses the values for `compute(needed, grad, *values)`, which gives
    a tuple of the gradients of the first few arguments. `needed` has a bool for each argument.
    """

    keep: Function
    compute: Function


def _make_node(name: str, gradient: Gradient | None) -> Any:
    """Its `apply(kernel, *arguments)` calls the kernel, and records that for autograd."""

    def forward(context: Any, kernel: Function, *arguments: Any) -> Any:
        result = kernel(*arguments)
        kept = gradient.keep(result, *arguments) if gradient else ()
        places = [at for at, each in enumerate(kept) if isinstance(each, Tensor)]
        context.save_for_backward(*[kept[at] for at in places])
        context.places, context.others = places, list(kept)
        for at in places:
            context.others[at] = None
        context.set_materialize_grads(False)
        return result

    def backward(context: Any, grad: Tensor | None, *_: Tensor | None) -> tuple[Tensor | None, ...]:
        if gradient is None:
            raise NotImplementedError(f"tercet::{name} has no derivative")
        needed, kept = context.needs_input_grad[1:], context.others.copy()
        for at, tensor in zip(context.places, context.saved_tensors, strict=True):
            kept[at] = tensor
        grads = () if grad is None else gradient.compute(needed, grad, *kept)
        return None, *grads, *[None] * (len(needed) - len(grads))

    # The name shows in `grad_fn`, as in TercetGridSampleBackward.
    methods = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    return type(f"Tercet{name.title().replace('_', '')}", (torch.autograd.Function,), methods)


def _redispatch(operator: Any, keys: Any, *arguments: Any) -> Any:
    with torch._C._AutoDispatchBelowAutograd():
        return operator.redispatch(keys & torch._C._after_autograd_keyset, *arguments)


def define(
    schema: str,
    kernel: Function,
    fake: Function,
    gradient: Gradient | None = None,
    tags: Sequence[torch.Tag] = (),
) -> Function:
    """Gives a function that calls the new operator.

    The schema has no defaults, so each of the functions gets all arguments, by position.
    """
    name = _LIBRARY.define(schema, tags=(torch.Tag.pt2_compliant_tag, *tags))
    operator = getattr(torch.ops.tercet, name).default
    node = _make_node(name, gradient)
    places = [
        at for at, each in enumerate(operator._schema.arguments) if str(each.type) == "Tensor"
    ]

    def with_autograd(below: Function, arguments: Sequence[Any]) -> Any:
        is_recorded = torch.is_grad_enabled() and any(arguments[at].requires_grad for at in places)
        # The node refuses a tangent of forward mode, which would otherwise be lost silently.
        if is_recorded or forward_ad._current_level >= 0:
            return node.apply(below, *arguments)
        return below(*arguments)

    def dispatched(keys: Any, *arguments: Any) -> Any:
        is_special = keys.raw_repr() & _SPECIAL_KEYS
        return with_autograd(
            partial(_redispatch, operator, keys) if is_special else kernel, arguments
        )

    def call(*arguments: Any) -> Any:
        if not torch.compiler.is_compiling() and _is_unwatched([arguments[at] for at in places]):
            return with_autograd(kernel, arguments)
        return operator(*arguments)

    for backend in _BACKENDS:
        _LIBRARY.impl(name, kernel, backend)
    _LIBRARY.impl(name, dispatched, "Autograd", with_keyset=True)
    torch.library.register_fake(operator, fake, lib=_LIBRARY)
    return call


def like_input(grad: Tensor, input_shape: Sequence[int], *_: object) -> Tensor:
    """The fake kernel of a backward pass."""
    return grad.new_empty(input_shape)


def define_linear(
    name: str,
    parameters: str,
    kernel: Function,
    adjoint: Function,
    fake: Function,
    fake_adjoint: Function = like_input,
) -> tuple[Function, Function]:
    """Gives `name(x, ...)`, which is linear in x, and `name_backward(grad, input_shape, ...)`.

    Each is the other's gradient, so they have derivatives of any order.
    """
    forward: Function = define(
        f"{name}(Tensor x, {parameters}) -> Tensor",
        kernel,
        fake,
        Gradient(lambda _, x, *rest: (x.shape, *rest), lambda _, *values: (backward(*values),)),
    )
    backward: Function = define(
        f"{name}_backward(Tensor grad, SymInt[] input_shape, {parameters}) -> Tensor",
        adjoint,
        fake_adjoint,
        Gradient(lambda _, grad, shape, *rest: rest, lambda _, *values: (forward(*values),)),
    )
    return forward, backward
