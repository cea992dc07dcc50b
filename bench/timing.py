"""How a call is timed, and the floor that memory sets for it."""

import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

import tercet as tc

Call: TypeAlias = Callable[[], object]

BATCH_SECONDS = 0.003
FEWEST_SAMPLES = 3
TURNS = 3


def median_seconds(call: Call, wait: Call | None, duration: float) -> float:
    """The median time of a call after warm-up. `wait` is given if calls only queue their work."""

    def seconds_per_call(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            call()
        if wait:
            wait()
        return (time.perf_counter() - start) / calls

    # The first call compiles kernels, and fills the memory pool and the caches.
    seconds_per_call(1)

    # A batch keeps an asynchronous device busy, and spreads the cost of waiting for it.
    calls = 1 + int(BATCH_SECONDS / seconds_per_call(1)) if wait else 1
    samples: list[float] = []
    spent = 0.0
    while spent < duration or len(samples) < FEWEST_SAMPLES:
        samples.append(seconds_per_call(calls))
        spent += calls * samples[-1]
    return statistics.median(samples)


def medians_by_turns(calls: Sequence[tuple[Call, Call | None]], duration: float) -> list[float]:
    """For pairs of a call and its `wait`. They take turns, so a busy machine slows all alike."""
    turns = [
        [median_seconds(call, wait, duration / TURNS) for call, wait in calls] for _ in range(TURNS)
    ]
    return [statistics.median(column) for column in zip(*turns, strict=True)]


def waiter(device: tc.Device) -> Call | None:
    return None if device.backend == "cpu" else partial(tc.synchronize, device)


def plain_copy(moved_bytes: int, device: tc.Device) -> Call:
    """The floor: a copy that reads and writes that many bytes in all."""
    source = tc.random.uniform((max(moved_bytes // 8, 1),), device=device)
    return partial(tc.copy_into, tc.empty_like(source), source)


def scratch_bytes(call: Call, device: tc.Device) -> int:
    """All that a call takes from the pool and gives back, which is no less than its peak."""
    tc.empty_cache(device)
    results = call()
    scratch = tc.memory_info(device).cached
    del results
    return scratch
