"""The functions of `tercet.dask`, kept here so that their imports do not show there."""

import math
import os
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import dask.array
from distributed import Client, Worker, WorkerPlugin

import tercet as tc
from tercet import _pickle

dask.array.register_chunk_type(tc.Array)


def from_array(source: Any, chunks: Any = "auto") -> dask.array.Array:
    """A Dask array whose chunks are Tercet arrays, each on the default device of its worker.

    `source` is a Tercet array, a Dask array of NumPy chunks, or whatever `dask.array.from_array`
    takes. `chunks` is as there; a Dask array keeps its own.
    """
    if isinstance(source, tc.Array):
        source = source.numpy()
    if not isinstance(source, dask.array.Array):
        source = dask.array.from_array(source, chunks)
    sample = tc.empty((0,) * source.ndim, device="cpu").astype(source.dtype)
    return source.map_blocks(_to_default_device, meta=sample)


def _to_default_device(chunk: Any) -> tc.Array:
    # Shared memory would let a task write to another task's input, and would rule out fusion.
    return tc.asarray(chunk, device=tc.default_device(), copy=True)


def assign_devices(client: Client, devices: Sequence[tc.Device | str] | None = None) -> None:
    """Makes the workers of each machine take turns at `devices` for their default device.

    By default those are the machine's GPUs of the best backend, or else its CPU. From then on, an
    array that reaches a worker lands on that worker's device. Workers that start later get one too.
    """
    if devices is not None and (isinstance(devices, str) or not devices):
        raise ValueError(f"assign_devices: devices must be a list of one or more, not {devices!r}")
    names = defaultdict(list)
    for worker in client.scheduler_info(n_workers=-1)["workers"].values():
        names[worker["host"]].append(str(worker["name"]))
    turns = {name: turn for host in names.values() for turn, name in enumerate(sorted(host))}
    client.register_plugin(_DevicePlugin([str(each) for each in devices or ()], turns))


class _DevicePlugin(WorkerPlugin):  # type: ignore[misc]
    name = "tercet-device"

    def __init__(self, ids: list[str], turns: dict[str, int]) -> None:
        self._ids = ids
        self._turns = turns

    def setup(self, worker: Worker) -> None:
        choices: Sequence[tc.Device | str] = self._ids or _best_devices()
        # A newcomer has no turn. Process ids spread newcomers about evenly.
        turn = self._turns.get(str(worker.name), os.getpid())
        tc.set_default_device(choices[turn % len(choices)])
        _pickle.keeps_device = False
        self._spare_bytes = (worker.memory_manager.memory_limit or math.inf) / 32

    def transition(self, key: Any, start: Any, finish: Any, **_: Any) -> None:
        # Dask counts the memory that Tercet keeps for reuse, but cannot free it by spilling.
        if tc.memory_info("cpu").cached > self._spare_bytes:
            tc.empty_cache("cpu")


def _best_devices() -> list[tc.Device]:
    best = tc.Device("auto")
    gpus = [each for each in tc.devices() if each.backend == best.backend and each.is_gpu]
    return gpus or [best]
