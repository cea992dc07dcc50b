"""What Tercet costs from Python: an 8x8 max pool beside PyTorch's, and the import."""

import argparse
import importlib
import importlib.util
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import tercet as tc

CALLS = 5000
ROUNDS = 41

FIRST_OP = """
import time
start = time.perf_counter()
import tercet as tc
tc.max_pool2d(tc.ones((8, 8), device="cpu"), 2)
print(time.perf_counter() - start)
"""


def microseconds(pool: Callable[[Any, int], Any], x: Any, wait: Callable[[], None]) -> float:
    start = time.perf_counter()
    for _ in range(CALLS):
        pool(x, 2)
    wait()
    return (time.perf_counter() - start) / CALLS * 1e6


def tiny_call(device: tc.Device) -> None:
    x = tc.random.uniform((1, 1, 8, 8), device=device)
    rounds = {"Tercet": partial(microseconds, tc.max_pool2d, x, partial(tc.synchronize, device))}
    if device.backend != "opencl" and importlib.util.find_spec("torch"):
        torch = importlib.import_module("torch")
        tensor = torch.rand(x.shape, device=str(device))
        wait = torch.cuda.synchronize if device.is_gpu else lambda: None
        rounds["PyTorch"] = partial(microseconds, torch.nn.functional.max_pool2d, tensor, wait)

    # They take turns, so that a busy machine slows both alike.
    times = [[run() for run in rounds.values()] for _ in range(ROUNDS)]
    for name, column in zip(rounds, zip(*times, strict=True), strict=True):
        print(f"8x8 max pool on {device}, {name}: {statistics.median(column):.2f} us")


def first_op() -> None:
    times = [float(subprocess.check_output([sys.executable, "-c", FIRST_OP])) for _ in range(11)]
    print(f"import and a first op: {statistics.median(times) * 1e3:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", type=tc.Device, default="cpu")
    tiny_call(parser.parse_args().device)
    first_op()


if __name__ == "__main__":
    main()
