"""SIFT and matching, whose results cannot be compared element by element."""

from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from trial import DisagreementError, Stage, Tensor, Trial, describe, to_tercet

import tercet as tc

RATIO = 0.8


def opencv_features(image: Any) -> tuple[Any, Any]:
    """Positions in Tercet's convention, and descriptors."""
    keypoints, descriptors = cv2.SIFT_create().detectAndCompute(image, None)
    return cv2.KeyPoint_convert(keypoints) - 0.25, descriptors


def sift(photo: Path, stage: Stage) -> Trial:
    image = tc.read_image(photo, "gray", "cpu")[0].numpy()
    theirs = opencv_features(image)[0]

    # The pyramid's traffic dwarfs the rest. It has six float32 levels of the doubled image, and a
    # third as much again in higher octaves. Each is written, read by the next blur, and searched.
    traffic = 3 * 6 * 4 * (4 * image.size) * 4 // 3
    trial = Trial(describe(torch.from_numpy(image)), image.nbytes, traffic)
    for device in stage.devices:
        trial.ours[device] = call = partial(tc.sift, tc.asarray(image, device=device, copy=True))
        nearest = cv2.BFMatcher().match(theirs, call().xy.numpy())
        if (found := np.mean([each.distance < 0.5 for each in nearest])) < 0.9:
            raise DisagreementError(f"{device} finds only {found:.0%} of OpenCV's keypoints")
    trial.input += f", {len(call())} features"
    if not stage.is_gpu:
        trial.peers["OpenCV"] = partial(cv2.SIFT_create().detectAndCompute, image, None)
    return trial


def two_nearest(a: Tensor, b: Tensor) -> Any:
    """Squared distances, less the first set's norms, and their indices."""
    return torch.addmm((b * b).sum(1), a, b.T, alpha=-2).topk(2, largest=False)


def match(count: int, stage: Stage) -> Trial:
    """Half of the first set are noisy copies of descriptors in the second."""
    a, b = torch.randint(100, (2, count, 128), dtype=torch.uint8)
    a[::2] = b[torch.randperm(count)[::2]] + a[::2] // 4

    # float32 holds these integers exactly.
    partial_distances, nearest = two_nearest(a.float(), b.float())
    distances = (partial_distances + a.float().square().sum(1, keepdim=True)).double().sqrt()
    pairs = torch.stack([torch.arange(count), nearest[:, 0]], 1)
    wanted = pairs[distances[:, 0] < RATIO * distances[:, 1]].cpu().numpy()

    trial = Trial(describe(a), a.nbytes + b.nbytes, a.nbytes + b.nbytes)
    for device in stage.devices:
        trial.ours[device] = call = partial(tc.match, to_tercet(a, device), to_tercet(b, device))
        if not np.array_equal(call().pairs.numpy(), wanted):
            raise DisagreementError(f"{device} gives other pairs than a search in PyTorch")
    if stage.is_gpu:
        # The peer's fastest way, which is not exact: unit vectors in float16.
        units = [torch.nn.functional.normalize(each.float()).half() for each in (a, b)]
        trial.peers["eager"] = lambda: (units[0] @ units[1].T).topk(2)
    else:
        floats = [each.float() for each in (a, b)]
        trial.peers["eager"] = partial(two_nearest, *floats)
        trial.peers["OpenCV"] = partial(cv2.BFMatcher().knnMatch, *map(np.asarray, floats), k=2)
    return trial
