"""How a call is timed, and the floor that memory sets for it."""

import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import tercet as tc

Call: TypeAlias = Callable[[], object]

BATCH_SECONDS = 0.003
FEWEST_SAMPLES = 5


def median_seconds(call: Call, wait: Call | None, duration: float) -> float:
    """The median time of a call after warm-up. `wait` is given if calls only queue their work."""

    def seconds_per_call(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            call()
        if wait:
            wait()
        return (time.perf_counter() - start) / calls

    # The first call compiles kernels and fills the memory pool.
    seconds_per_call(1)
    estimate = seconds_per_call(1)

    # A batch keeps an asynchronous device busy, and spreads the cost of waiting for it.
    calls = 1 + int(BATCH_SECONDS / estimate) if wait else 1
    samples: list[float] = []
    spent = 0.0
    while spent < duration or len(samples) < FEWEST_SAMPLES:
        samples.append(seconds_per_call(calls))
        spent += calls * samples[-1]
    return statistics.median(samples)


def waiter(device: tc.Device) -> Call | None:
    return None if device.backend == "cpu" else partial(tc.synchronize, device)


def floor_seconds(moved_bytes: int, device: tc.Device, duration: float) -> float:
    """The time of a plain copy that reads and writes that many bytes in all."""
    source = tc.random.uniform((max(moved_bytes // 8, 1),), device=device)
    copy = partial(tc.copy_into, tc.empty_like(source), source)
    return median_seconds(copy, waiter(device), duration)
