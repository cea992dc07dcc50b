"""Measured times as a Markdown table and a chart."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

PEERS = ("eager", "compiled", "channels-last", "OpenCV")
MODEST_SCRATCH = 3


@dataclass(frozen=True)
class Row:
    """Times are in seconds, by device and by peer."""

    name: str
    input: str
    is_headline: bool
    floor: float
    ours: dict[str, float]
    peers: dict[str, float]
    scratch: float  # As a multiple of the inputs, on the device that needs the most.

    def speed_up(self, device: str) -> float | None:
        """Over the fastest peer."""
        return min(self.peers.values()) / self.ours[device] if self.peers else None


class Table:
    """Its lines can be printed as they are measured."""

    def __init__(self, devices: Sequence[str], peers: Sequence[str]) -> None:
        self.devices, self.peers = devices, peers

    def head(self) -> str:
        numbers = [*self.devices, "floor", *self.peers, "speed-up"]
        return f"| workload | input | {' | '.join(numbers)} |\n|---|---|{'--:|' * len(numbers)}"

    def line(self, row: Row) -> str:
        times = [*row.ours.values(), row.floor, *(row.peers.get(peer) for peer in self.peers)]
        cells = [f"{1e3 * time:.3f}" if time else "" for time in times]
        speed_up = row.speed_up(self.devices[0])
        cells.append(f"{speed_up:.2f}" if speed_up else "")
        return f"| `{row.name}` | {row.input} | {' | '.join(cells)} |"

    def summary(self, rows: Sequence[Row]) -> str:
        lines = []
        for device in self.devices:
            ratios = [(row, ratio) for row in rows if (ratio := row.speed_up(device))]
            losses = sum(ratio < 1 for _, ratio in ratios)
            lines.append(f"- {device} is slower than a peer in {losses} of {len(ratios)} rows.")
            if headline := [ratio for row, ratio in ratios if row.is_headline]:
                mean = statistics.geometric_mean(headline)
                lines[-1] += f" Over {len(headline)} headline rows, its speed-up is {mean:.2f}."
        lines += [
            f"- The scratch of `{row.name}` is {row.scratch:.1f} times its inputs."
            for row in rows
            if row.scratch > MODEST_SCRATCH
        ]
        return "\n".join(lines)


def draw_chart(rows: Sequence[Row], title: str, path: Path) -> None:
    """Each device's speed-up over the fastest peer, as bars that start at 1."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    rows = [row for row in rows if row.peers]
    devices = list(rows[0].ours)
    figure = Figure(figsize=(8, 1.2 + 0.18 * len(rows) * (1 + len(devices) / 2)))
    axes = figure.subplots()
    thickness = 0.8 / len(devices)
    for at, device in enumerate(devices):
        ratios = [row.speed_up(device) or 1 for row in rows]
        places = [place - 0.4 + thickness * (at + 0.5) for place in range(len(rows))]
        bars = axes.barh(places, [ratio - 1 for ratio in ratios], thickness, left=1, label=device)
        axes.bar_label(bars, [f"{ratio:.1f}" for ratio in ratios], padding=2, fontsize=7)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.set_yticks(range(len(rows)), [row.name for row in rows])
    axes.set(title=title, xlabel="speed-up over the fastest peer", ylim=(len(rows) - 0.5, -0.5))
    axes.axvline(1, color="black", linewidth=0.8)
    axes.legend()
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(path, bbox_inches="tight", metadata={"Date": None})
