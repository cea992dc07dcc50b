"""Counts the correct SIFT matches of Tercet and OpenCV on the Oxford affine-covariant sequences.

Image 1 is matched to each of 2 to 6 with a ratio test of 0.8, and a match is correct if the true
homography puts it within 3 pixels.
"""

import argparse
import sys
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeAlias

import cv2
import numpy as np

import tercet as tc

Found: TypeAlias = tuple[Any, Any]  # Positions and descriptors, in NumPy.
Finder: TypeAlias = Callable[[Path], Found]
Matcher: TypeAlias = Callable[[Any, Any], Any]

RATIO = 0.8
CORRECT_WITHIN_PIXELS = 3


@cache
def opencv_features(path: Path) -> Found:
    image = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    keypoints, descriptors = cv2.SIFT_create().detectAndCompute(image, None)
    return cv2.KeyPoint_convert(keypoints), descriptors


def opencv_pairs(a: Any, b: Any) -> Any:
    nearest = cv2.BFMatcher().knnMatch(a, b, k=2)
    kept = [best for best, second in nearest if best.distance < RATIO * second.distance]
    return np.array([(each.queryIdx, each.trainIdx) for each in kept], int).reshape(-1, 2)


@cache
def our_features(path: Path, device: tc.Device, **options: Any) -> Found:
    features = tc.sift(tc.read_image(path, "gray", device), **options)
    assert features.descriptors is not None
    return features.xy.numpy(), features.descriptors.numpy()


def our_pairs(a: Any, b: Any, device: tc.Device) -> Any:
    both = [tc.asarray(each.astype(np.uint8), device=device) for each in (a, b)]
    return tc.match(*both, ratio=RATIO).pairs.numpy()


def score(folder: Path, first: Finder, others: Finder, matcher: Matcher) -> tuple[int, int]:
    """How many matches are correct, and how many there are."""
    points, descriptors = first(folder / "img1.png")
    errors = []
    for image in range(2, 7):
        other_points, other_descriptors = others(folder / f"img{image}.png")
        truth = cv2.perspectiveTransform(points[None], np.loadtxt(folder / f"H1to{image}p"))[0]
        pairs = matcher(descriptors, other_descriptors)
        errors.extend(np.linalg.norm(truth[pairs[:, 0]] - other_points[pairs[:, 1]], axis=1))
    return sum(error < CORRECT_WITHIN_PIXELS for error in errors), len(errors)


def print_row(name: str, folders: Sequence[Path], *method: Any) -> None:
    scores = [score(folder, *method) for folder in folders]
    scores.append((sum(each[0] for each in scores), sum(each[1] for each in scores)))
    cells = [f"{correct:,} at {correct / max(matches, 1):.4f}" for correct, matches in scores]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="has a folder for each sequence, with imgN.png and H1toNp")
    add("--device", type=tc.Device, action="append", help="by default, all of them")
    add("--descriptor-scale", type=float, action="append", help="to try with root=True")
    arguments = parser.parse_args()
    folders = sorted(first.parent for first in arguments.folder.glob("*/img1.png"))
    if not folders:
        sys.exit(f"no folder in {arguments.folder} has img1.png")

    print(f"| correct matches, and precision | {' | '.join(each.name for each in folders)} | all |")
    print("|---|" + "--:|" * (len(folders) + 1))
    print_row(f"OpenCV {cv2.__version__}", folders, opencv_features, opencv_features, opencv_pairs)
    for device in arguments.device or tc.devices():
        ours, matcher = partial(our_features, device=device), partial(our_pairs, device=device)
        print_row(f"{device}", folders, ours, ours, matcher)
        print_row(f"{device} against OpenCV's", folders, ours, opencv_features, matcher)
        for scale in arguments.descriptor_scale or [1.0]:
            root = partial(ours, root=True, descriptor_scale=scale)
            print_row(f"{device}, root, descriptor_scale={scale}", folders, root, root, matcher)


if __name__ == "__main__":
    main()
