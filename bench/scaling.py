"""How Tercet's own time changes with the amount of data, its layout, and the number of threads."""

import argparse
import ctypes
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import torch
from timing import Call, median_seconds, medians_by_turns, waiter
from trial import Op, evaluated, to_tercet
from workloads import Inputs, headline_ops, other_ops

import tercet as tc

# The table's inputs fit a server's cache, and the smaller of a pair must not.
OUT_OF_CPU_CACHE = 8

COMPUTE_BOUND = ["roi_pool", "roi_align", "grid_sample_bicubic", "sort", "matmul", "conv2d"]


def call_of(make: Callable[[], Op], device: tc.Device) -> Call:
    torch.manual_seed(0)
    with torch.device("cuda" if device.is_gpu else "cpu"):
        op = make()
    return partial(evaluated, op.tercet, *(to_tercet(x, device) for x in op.inputs))


def print_table(columns: tuple[str, str], rows: Iterable[tuple[str, float, float]]) -> None:
    print(f"\n| workload | {' | '.join(columns)} | ratio |\n|---|--:|--:|--:|")
    for name, first, second in rows:
        cells = f"{1e3 * first:.3f} | {1e3 * second:.3f} | {second / first:.2f}"
        print(f"| `{name}` | {cells} |", flush=True)


def compare_inputs(
    columns: tuple[str, str], pair: tuple[Inputs, Inputs], device: tc.Device, seconds: float
) -> None:
    def row(name: str) -> tuple[str, float, float]:
        calls = [(call_of(headline_ops(each)[name], device), waiter(device)) for each in pair]
        first, second = medians_by_turns(calls, seconds)
        return name, first, second

    print_table(columns, map(row, headline_ops(pair[0])))


def compare_threads(photo: Path, seconds: float) -> None:
    cpu, inputs = tc.Device("cpu"), Inputs(is_gpu=False, scale=4)
    makers = headline_ops(inputs) | other_ops(inputs)
    calls = {name: call_of(makers[name], cpu) for name in COMPUTE_BOUND}
    calls["sift"] = partial(tc.sift, tc.read_image(photo, "gray", cpu))
    descriptors = tc.random.integers((2, 10000, 128), 0, 100, seed=0, dtype=tc.uint8, device=cpu)
    calls["match"] = partial(tc.match, descriptors[0], descriptors[1])

    # Once loaded, an OpenBLAS with threads of its own keeps the cores busy for a moment.
    calls["matmul"]()

    openmp = ctypes.CDLL("libgomp.so.1")
    most = openmp.omp_get_max_threads()

    def timed(call: Call, threads: int) -> float:
        openmp.omp_set_num_threads(threads)
        return median_seconds(call, None, seconds)

    rows = ((name, timed(call, most), timed(call, 1)) for name, call in calls.items())
    print_table((f"{most} threads", "1 thread"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("what", choices=["data", "layout", "threads"])
    add("photo", nargs="?", type=Path, default="data/coffee.png", help="SIFT's input")
    add("--device", type=tc.Device, default="cpu", help="for data and layout")
    add("--seconds", type=float, default=0.2, help="the least time to spend on each median")
    arguments = parser.parse_args()
    device, seconds = arguments.device, arguments.seconds

    print(f"{device.name}; ms")
    inputs = partial(Inputs, device.is_gpu)
    if arguments.what == "data":
        scale = 1 if device.is_gpu else OUT_OF_CPU_CACHE
        compare_inputs(("1x", "10x"), (inputs(scale), inputs(10 * scale)), device, seconds)
    elif arguments.what == "layout":
        pair = inputs(), inputs(channels_last=True)
        compare_inputs(("row-major", "channels-last"), pair, device, seconds)
    else:
        compare_threads(arguments.photo, seconds)


if __name__ == "__main__":
    main()
