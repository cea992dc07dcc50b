"""Times PyTorch, torchvision and OpenCV on the workloads of tercet_bench, under the same names.

A library that is not installed is left out, so the two may live in different environments.
"""

from __future__ import annotations

import argparse
import importlib
import math
import re
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

Call = Callable[[], object]
Shape = tuple[int, ...]

BATCH_SECONDS = 0.004
TOTAL_SECONDS = 0.5
FEWEST_SAMPLES = 5
BLUR_SIGMA = 2.0
MATCH_RATIO = 0.8
CORRECT_WITHIN_PIXELS = 3


@dataclass(frozen=True)
class Workload:
    """One call of a peer. Its inputs are made only if it is going to be timed."""

    name: str
    peer: str
    prepare: Callable[[], Call]
    synchronize: Call | None = None


def load(name: str) -> Any:
    """Returns the module, or None if it is not installed."""
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError:
        print(f"{name} is not installed, so its rows are left out", file=sys.stderr)
        return None


torch = load("torch")
torchvision = load("torchvision")
cv2 = load("cv2")
numpy = load("numpy")


def median_seconds(call: Call, synchronize: Call | None) -> float:
    """Times the call as tercet_bench does: warmed up, and in batches if it is asynchronous."""

    def seconds_per_call(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            call()
        if synchronize:
            synchronize()
        return (time.perf_counter() - start) / calls

    seconds_per_call(1)
    estimate = seconds_per_call(1)
    calls = 1 + int(BATCH_SECONDS / estimate) if synchronize else 1
    samples: list[float] = []
    while sum(samples) * calls < TOTAL_SECONDS or len(samples) < FEWEST_SAMPLES:
        samples.append(seconds_per_call(calls))
    return statistics.median(samples)


def hypot_times_gaussian(a: Any, b: Any, d: Any) -> Any:
    return torch.sqrt(a * a + b * b) * torch.exp(-d * d) + 1


def transposed_copy(x: Any) -> Any:
    return x.T.contiguous()


class TorchWorkloads:
    """PyTorch and torchvision on NCHW data: eager, and on a GPU also compiled where that helps."""

    def __init__(self, device: str) -> None:
        self.device = torch.device(device)
        self.is_gpu = self.device.type != "cpu"
        self.batch = 64 if self.is_gpu else 4
        self.functional = torch.nn.functional

    def __iter__(self) -> Iterator[Workload]:
        frames = max(self.batch // 8, 1)
        maps = (self.batch // 2, 64, 112, 112)
        video = (frames, 3, 1080, 1920)
        rows: dict[str, Callable[[], Call]] = {
            "unfold_3x3": partial(self.unfold, (self.batch // 2, 64, 56, 56), 3, padding=1),
            "unfold_8x8": partial(self.unfold, (frames, 1, 1024, 1024), 8, stride=4),
            "unwrap_3x3": partial(self.unwrap, (self.batch // 2, 64, 56, 56), 3, padding=1),
            "unwrap_8x8": partial(self.unwrap, (frames, 1, 1024, 1024), 8, stride=4),
            "max_pool_argmax": partial(self.max_pool, torch.float32, indices=True),
            "max_pool_argmax_float16": partial(self.max_pool, torch.float16, indices=True),
            "max_pool": partial(self.max_pool, torch.float32, indices=False),
            "roi_pool": self.roi_pool,
            "grid_sample_maps": partial(self.grid_sample, maps),
            "grid_sample_maps_backward": partial(self.grid_sample_backward, maps),
            "grid_sample_1080p": partial(self.grid_sample, video),
            "grid_sample_1080p_backward": partial(self.grid_sample_backward, video),
            "affine_grid": partial(self.affine_grid, video),
            "expression": partial(self.expression, hypot_times_gaussian),
            "normalise_uint8": partial(self.normalise, video),
            "cast_to_float16": partial(self.on_vector, lambda x: x.to(torch.float16)),
            "sum": partial(self.on_vector, torch.sum),
            "column_sums": partial(self.on_matrix, lambda x: x.sum(0)),
            "row_argmax": partial(self.on_matrix, lambda x: x.argmax(1)),
            "cumulative_sum": partial(self.on_vector, lambda x: x.cumsum(0)),
            "sort": partial(self.on_vector, lambda x: x.sort(stable=True)),
            "transpose": partial(self.on_matrix, transposed_copy),
            "take_rows": self.take_rows,
            "matmul": self.matmul,
            "conv2d": self.conv2d,
            "random_uniform": lambda: self.long_vector,
        }
        if torchvision is None:
            del rows["roi_pool"]
        synchronize = partial(torch.cuda.synchronize, self.device) if self.is_gpu else None
        for name, prepare in rows.items():
            yield Workload(name, f"torch {torch.__version__}, {self.device}", prepare, synchronize)
        if self.is_gpu:
            compiled = {
                "expression": partial(self.expression, torch.compile(hypot_times_gaussian)),
                "transpose": partial(self.on_matrix, torch.compile(transposed_copy)),
            }
            for name, prepare in compiled.items():
                yield Workload(name, f"torch.compile, {self.device}", prepare, synchronize)

    def noise(self, *shape: int) -> Any:
        return torch.rand(shape, device=self.device)

    def unfold(self, shape: Shape, size: int, stride: int = 1, padding: int = 0) -> Call:
        x = self.noise(*shape)
        return lambda: self.functional.unfold(x, size, stride=stride, padding=padding)

    def unwrap(self, shape: Shape, size: int, stride: int = 1, padding: int = 0) -> Call:
        x = self.noise(*shape)

        def call() -> object:
            padded = self.functional.pad(x, [padding] * 4) if padding else x
            return padded.unfold(2, size, stride).unfold(3, size, stride).contiguous()

        return call

    def max_pool(self, dtype: object, *, indices: bool) -> Call:
        x = self.noise(self.batch, 64, 112, 112).to(dtype)
        return lambda: self.functional.max_pool2d(x, 3, 2, 1, return_indices=indices)

    def roi_pool(self) -> Call:
        x = self.noise(2, 256, 50, 68)
        count = 1000 if self.is_gpu else 100
        extent = torch.tensor([68, 50], device=self.device)
        size = (0.05 + 0.45 * self.noise(count, 2)) * extent
        corner = self.noise(count, 2) * (extent - size)
        image = torch.arange(count, device=self.device)[:, None] % 2
        rois = torch.cat([image, corner, corner + size], dim=1)
        return lambda: torchvision.ops.roi_pool(x, rois, 7)

    def affine_grid(self, shape: Shape) -> Call:
        angles = [(-1) ** image * 0.6 * (image + 0.5) / shape[0] for image in range(shape[0])]
        theta = torch.tensor(
            [[[math.cos(a), -math.sin(a), 0], [math.sin(a), math.cos(a), 0]] for a in angles],
            device=self.device,
        )
        return lambda: self.functional.affine_grid(theta, shape, align_corners=False)

    def grid_sample(self, shape: Shape) -> Call:
        x, grid = self.noise(*shape), self.affine_grid(shape)()
        return lambda: self.functional.grid_sample(x, grid, align_corners=False)

    def grid_sample_backward(self, shape: Shape) -> Call:
        grad, x, grid = self.noise(*shape), self.noise(*shape), self.affine_grid(shape)()
        # Bilinear, zeros, corners not aligned, and both gradients.
        options = (0, 0, False, [True, True])
        return lambda: torch.ops.aten.grid_sampler_2d_backward(grad, x, grid, *options)

    def long_vector(self) -> Any:
        return self.noise(2**26 if self.is_gpu else 2**23)

    def large_matrix(self) -> Any:
        side = 8192 if self.is_gpu else 2048
        return self.noise(side, side)

    def on_vector(self, op: Callable[[Any], object]) -> Call:
        return partial(op, self.long_vector())

    def on_matrix(self, op: Callable[[Any], object]) -> Call:
        return partial(op, self.large_matrix())

    def expression(self, op: Callable[[Any, Any, Any], object]) -> Call:
        return partial(op, self.long_vector(), self.long_vector(), self.long_vector())

    def normalise(self, shape: Shape) -> Call:
        x = (255 * self.noise(*shape)).to(torch.uint8)
        centre, spread = self.noise(3, 1, 1), self.noise(3, 1, 1)
        return lambda: (x / 255 - centre) / spread

    def take_rows(self) -> Call:
        x = self.large_matrix()
        return partial(x.index_select, 0, torch.randint(len(x), (len(x),), device=self.device))

    def matmul(self) -> Call:
        side = 4096 if self.is_gpu else 1024
        return partial(torch.matmul, self.noise(side, side), self.noise(side, side))

    def conv2d(self) -> Call:
        torch.backends.cudnn.allow_tf32 = False  # Tercet's float32 is float32.
        x, weight = self.noise(self.batch // 2, 64, 56, 56), self.noise(64, 64, 3, 3)
        return lambda: self.functional.conv2d(x, weight, padding=1)


def read_gray(path: Path) -> Any:
    image = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    if image is None:
        sys.exit(f"OpenCV cannot read {path}")
    return image


def opencv_workloads(photo: Path) -> list[Workload]:
    def blur() -> Call:
        planes = numpy.random.default_rng(0).random((3, 1080, 1920), dtype=numpy.float32)
        return lambda: [cv2.GaussianBlur(plane, (0, 0), BLUR_SIGMA) for plane in planes]

    def sift() -> Call:
        return partial(cv2.SIFT_create().detectAndCompute, read_gray(photo), None)

    peer = f"OpenCV {cv2.__version__}, cpu"
    return [Workload("gaussian_blur", peer, blur), Workload("sift", peer, sift)]


def score_sequence(folder: Path) -> tuple[int, int]:
    """Returns how many of OpenCV's matches are correct, and how many there are."""

    def features(image: int) -> tuple[Any, Any]:
        pixels = read_gray(folder / f"img{image}.png")
        keypoints, descriptors = cv2.SIFT_create().detectAndCompute(pixels, None)
        return cv2.KeyPoint_convert(keypoints), descriptors

    first_points, first_descriptors = features(1)
    errors = []
    for image in range(2, 7):
        points, descriptors = features(image)
        homography = numpy.loadtxt(folder / f"H1to{image}p")
        truth = cv2.perspectiveTransform(first_points[None], homography)[0]
        for best, second in cv2.BFMatcher().knnMatch(first_descriptors, descriptors, k=2):
            if best.distance < MATCH_RATIO * second.distance:
                errors.append(math.dist(truth[best.queryIdx], points[best.trainIdx]))
    return sum(error < CORRECT_WITHIN_PIXELS for error in errors), len(errors)


def print_quality(root: Path) -> None:
    scores = {
        first.parent.name: score_sequence(first.parent) for first in sorted(root.glob("*/img1.png"))
    }
    if not scores:
        sys.exit(f"no folder in {root} has img1.png")
    scores["total"] = (sum(s[0] for s in scores.values()), sum(s[1] for s in scores.values()))
    print(f"{'sequence':<10}{'correct':>9}{'precision':>11}")
    for name, (correct, matches) in scores.items():
        print(f"{name:<10}{correct:>9}{correct / matches:>11.4f}")


def print_times(device: str, photo: Path, pattern: str) -> None:
    workloads = list(TorchWorkloads(device)) if torch else []
    if cv2:
        workloads += opencv_workloads(photo)
    print(f"{'workload':<28}{'ms':>9}  peer")
    for workload in workloads:
        if re.search(pattern, workload.name):
            seconds = median_seconds(workload.prepare(), workload.synchronize)
            print(f"{workload.name:<28}{1e3 * seconds:>9.3f}  {workload.peer}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", nargs="?", type=Path, default="data/coffee.png", help="for SIFT")
    parser.add_argument("--device", default="cpu", help="PyTorch's device: cpu or cuda")
    parser.add_argument("--filter", default="", help="a regular expression for workload names")
    parser.add_argument(
        "--oxford", type=Path, metavar="FOLDER", help="print OpenCV's SIFT quality instead of times"
    )
    arguments = parser.parse_args()
    if arguments.oxford is None:
        print_times(arguments.device, arguments.photo, arguments.filter)
    elif cv2:
        print_quality(arguments.oxford)
    else:
        sys.exit("--oxford needs OpenCV")


if __name__ == "__main__":
    main()
