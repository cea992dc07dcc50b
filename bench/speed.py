"""Times Tercet beside PyTorch, torchvision and OpenCV on the same data, once they agree on it."""

import argparse
import json
import re
import sys
from dataclasses import asdict
from pathlib import Path

import cv2
import torch
import workloads
from report import PEERS, Row, Table, draw_chart
from sweep import sweep
from timing import medians_by_turns, plain_copy, scratch_bytes, waiter
from trial import DisagreementError, Stage

import tercet as tc


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("photo", nargs="?", type=Path, default="data/coffee.png", help="SIFT's input")
    add("--device", type=tc.Device, action="append", help="cpu, or one GPU under each backend")
    add("--filter", default="", metavar="REGEX", help="run only the workloads that match")
    add("--sweep", action="store_true", help="other shapes, dtypes and layouts; implies --eager")
    add("--eager", action="store_true", help="leave out compiled and channels-last PyTorch")
    add("--seconds", type=float, default=0.2, help="the least time to spend on each median")
    add("--out", type=Path, metavar="DIR", help="write speed.md, speed.json and speed.svg here")
    arguments = parser.parse_args()
    arguments.device = arguments.device or [tc.Device("cpu")]
    if len({device.is_gpu for device in arguments.device}) > 1:
        parser.error("a CPU and a GPU get inputs of different sizes; time them in two runs")
    return arguments


def measure(workload: workloads.Workload, stage: Stage, seconds: float) -> Row:
    torch.manual_seed(0)
    with torch.device(stage.torch_device):
        trial = workload.prepare(stage)
    wait = torch.cuda.synchronize if stage.is_gpu else None
    first = stage.devices[0]
    contenders = [
        (plain_copy(trial.moved_bytes, first), waiter(first)),
        *((call, waiter(device)) for device, call in trial.ours.items()),
        *((call, wait) for call in trial.peers.values()),
    ]
    times = iter(medians_by_turns(contenders, seconds))
    return Row(
        workload.name,
        trial.input,
        workload.is_headline,
        floor=next(times),
        ours={str(device): next(times) for device in trial.ours},
        peers={name: next(times) for name in trial.peers},
        scratch=max(scratch_bytes(call, on) for on, call in trial.ours.items()) / trial.input_bytes,
    )


def main() -> int:
    arguments = parse_arguments()
    stage = Stage(arguments.device, all_peers=not (arguments.eager or arguments.sweep))
    torch.backends.cudnn.allow_tf32 = False  # Tercet's float32 is float32.
    cv2.setNumThreads(torch.get_num_threads())  # Only OpenCV ignores OMP_NUM_THREADS.

    title = stage.devices[0].name + ("" if stage.is_gpu else f", {cv2.getNumThreads()} threads")
    absent = {"OpenCV" if stage.is_gpu else "compiled"}
    absent |= set() if stage.all_peers else {"compiled", "channels-last"}
    table = Table([str(on) for on in stage.devices], [name for name in PEERS if name not in absent])
    head = f"{title}; PyTorch {torch.__version__}, OpenCV {cv2.__version__}; ms\n\n{table.head()}"
    print(head)

    rows, status = [], 0
    every = sweep(stage.is_gpu)
    for workload in every if arguments.sweep else workloads.table(stage.is_gpu, arguments.photo):
        if not re.search(arguments.filter, workload.name):
            continue
        try:
            rows.append(measure(workload, stage, arguments.seconds))
            print(table.line(rows[-1]), flush=True)
        except DisagreementError as error:
            print(f"{workload.name} is not timed: {error}", file=sys.stderr)
            status = 1
    if not rows:
        sys.exit("nothing was timed")
    print(f"\n{table.summary(rows)}")

    if folder := arguments.out:
        folder.mkdir(parents=True, exist_ok=True)
        lines = [head, *map(table.line, rows), "", table.summary(rows), ""]
        (folder / "speed.md").write_text("\n".join(lines))
        (folder / "speed.json").write_text(json.dumps([asdict(row) for row in rows], indent=1))
        draw_chart([row for row in rows if row.is_headline] or rows, title, folder / "speed.svg")
    return status


if __name__ == "__main__":
    sys.exit(main())
