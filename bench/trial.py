"""One piece of work, made ready for Tercet and its peers, after a check that they agree on it."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeAlias

import torch
from timing import Call

import tercet as tc

Tensor: TypeAlias = Any
Function: TypeAlias = Callable[..., Any]

# Peers may round coordinates and sums to the data's own dtype, or to fixed point.
PEER_TOLERANCE = 0.05


class DisagreementError(Exception):
    pass


@dataclass(frozen=True)
class Stage:
    """Tercet's devices, which are all one piece of hardware, and the peers that join them."""

    devices: Sequence[tc.Device]
    all_peers: bool  # Also torch.compile, and PyTorch on channels-last copies of the inputs.

    @property
    def is_gpu(self) -> bool:
        return self.devices[0].is_gpu

    @property
    def torch_device(self) -> str:
        return "cuda" if self.is_gpu else "cpu"


@dataclass
class Trial:
    input: str
    input_bytes: int
    moved_bytes: int
    ours: dict[tc.Device, Call] = field(default_factory=dict)
    peers: dict[str, Call] = field(default_factory=dict)


@dataclass(frozen=True)
class Op:
    """One function of some tensors, as each library spells it."""

    inputs: Sequence[Tensor]
    tercet: Function
    torch: Function
    images: int = 1  # How many of the first inputs are [N, C, H, W].
    tolerance: float = 1e-4  # Of the greatest magnitude in the result.
    outliers: float = 0  # The share of elements that may miss it, where the function has jumps.

    # Takes a list of [H, W, C] arrays and the other inputs, and gives a call that returns a list.
    opencv: Callable[..., Call] | None = None


def describe(x: Tensor) -> str:
    text = "x".join(map(str, x.shape)) + " " + str(x.dtype).removeprefix("torch.")
    return text if x.is_contiguous() else f"{text} channels-last"


def as_tuple(results: Any) -> tuple[Any, ...]:
    return tuple(results) if isinstance(results, tuple | list) else (results,)


def to_tercet(x: Tensor, device: tc.Device) -> tc.Array:
    """A copy with the same layout, in memory that Tercet owns."""
    if x.is_contiguous():
        return tc.asarray(x, device=device, copy=True)
    return tc.permute_dims(to_tercet(x.permute(0, 2, 3, 1), device), (0, 3, 1, 2))


def to_torch(x: Any, device: str) -> Tensor:
    if isinstance(x, tc.Array):
        x = torch.from_dlpack(x.to_device("cpu") if x.device.backend == "opencl" else x)
    return x.to(device)


def check(name: str, results: Any, wanted: Sequence[Tensor], op: Op, tolerance: float) -> None:
    for result, reference in zip(as_tuple(results), wanted, strict=True):
        actual = to_torch(result, reference.device).reshape(reference.shape)
        if not reference.is_floating_point():
            is_close = actual == reference
        elif actual.is_floating_point():
            allowed = (tolerance + torch.finfo(actual.dtype).eps) * reference.abs().max()
            is_close = (actual - reference).abs() <= allowed
        else:
            is_close = (actual - reference.clamp(0, 255)).abs() <= 0.5 + 255 * tolerance
        if (missed := int((~is_close).sum())) > op.outliers * reference.numel():
            raise DisagreementError(f"{name} differs in {missed} of {reference.numel()} elements")


def evaluated(function: Function, *arrays: tc.Array) -> Any:
    results = function(*arrays)
    if isinstance(results, tc.Array):
        tc.eval(results)
    return results


def torch_peers(op: Op, stage: Stage) -> dict[str, Call]:
    peers: dict[str, Call] = {"eager": partial(op.torch, *op.inputs)}
    if stage.all_peers and op.images:
        images = [x.to(memory_format=torch.channels_last) for x in op.inputs[: op.images]]
        peers["channels-last"] = partial(op.torch, *images, *op.inputs[op.images :])
    if stage.all_peers and stage.is_gpu:
        torch.compiler.reset()
        peers["compiled"] = partial(torch.compile(op.torch, dynamic=False), *op.inputs)
    return peers


def opencv_peer(op: Op, stage: Stage, wanted: Sequence[Tensor]) -> dict[str, Call]:
    x, *others = op.inputs
    if not op.opencv or stage.is_gpu or x.shape[1] > 4 or x.dtype == torch.float16:
        return {}
    images = list(x.permute(0, 2, 3, 1).contiguous().numpy())
    call: Any = op.opencv(images, *(each.numpy() for each in others))
    results = torch.stack([torch.atleast_3d(torch.from_numpy(image)) for image in call()])
    try:
        check("OpenCV", results.permute(0, 3, 1, 2), wanted, op, PEER_TOLERANCE)
    except DisagreementError as error:
        print(f"left out: {error}", file=sys.stderr)
        return {}
    return {"OpenCV": call}


def prepare(op: Op, stage: Stage) -> Trial:
    """Checks every contender against eager PyTorch in float32."""
    narrow = (torch.float16, torch.uint8)
    plain = (x.contiguous() for x in op.inputs)  # Some of its channels-last kernels are wrong.
    wanted = as_tuple(op.torch(*(x.float() if x.dtype in narrow else x for x in plain)))

    trial = Trial(describe(op.inputs[0]), sum(x.nbytes for x in op.inputs), 0)
    for device in stage.devices:
        call = partial(evaluated, op.tercet, *(to_tercet(x, device) for x in op.inputs))
        results = [to_torch(result, stage.torch_device) for result in as_tuple(call())]
        check(str(device), results, wanted, op, op.tolerance)
        trial.ours[device] = call
        trial.moved_bytes = trial.input_bytes + sum(x.nbytes for x in results)

    for name, peer in torch_peers(op, stage).items():
        try:
            check(name, peer(), wanted, op, PEER_TOLERANCE)
            trial.peers[name] = peer
        except (DisagreementError, RuntimeError) as error:  # PyTorch lacks many ops for uint8.
            print(f"left out: {name}: {str(error).splitlines()[0]}", file=sys.stderr)
    trial.peers |= opencv_peer(op, stage, wanted)
    return trial
