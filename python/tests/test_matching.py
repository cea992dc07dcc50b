"""Matching and homographies, against NumPy and OpenCV."""

import pickle

import numpy as np
import pytest
from support import PHOTO, assert_same, draw, peer

import tercet as tc

cv2 = peer("cv2")

VIEW = np.array([[0.9, 0.15, 30], [-0.1, 1.05, 12], [1e-4, -1.5e-4, 1]])


def project(matrix, points):
    return cv2.perspectiveTransform(points[None].astype(float), matrix.astype(float))[0]


def related_descriptors(rng, length):
    """Two sets in which some rows are noisy copies, of every degree."""
    a, b = draw(rng, (150, length), "uint8"), draw(rng, (333, length), "uint8")
    noise = rng.standard_normal((100, length)) * rng.uniform(0, 150, (100, 1))
    a[:100] = np.clip(b[rng.integers(0, len(b), 100)] + noise, 0, 255)
    return a, b


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_ratio_test_as_in_opencv(on, rng, dtype):
    a, b = (each.astype(dtype) for each in related_descriptors(rng, 128))
    nearest = cv2.BFMatcher().knnMatch(a, b, k=2)
    kept = [best for best, second in nearest if best.distance < 0.8 * second.distance]
    matches = tc.match(on(a), on(b))
    assert 0 < len(matches) < len(a)
    assert_same(matches.pairs, [[each.queryIdx, each.trainIdx] for each in kept])
    assert_same(matches.distance, np.float32([each.distance for each in kept]), rtol=1e-6)


def test_cross_check_as_in_numpy(on, rng):
    a, b = related_descriptors(rng, 37)
    squares = ((a[:, None].astype(int) - b) ** 2).sum(axis=2)
    nearest = squares.argmin(axis=1)
    rows = np.flatnonzero(squares.argmin(axis=0)[nearest] == np.arange(len(a)))
    matches = tc.match(on(a), on(b), ratio=None, cross_check=True)
    assert_same(matches.pairs, np.stack([rows, nearest[rows]], axis=1))
    assert_same(matches.distance, np.sqrt(np.float32(squares[rows, nearest[rows]])), rtol=1e-6)


def test_matches_pickle(on, rng):
    matches = tc.match(*map(on, related_descriptors(rng, 32)))
    loaded = pickle.loads(pickle.dumps(matches))
    assert repr(loaded) == f"<tercet.Matches: {len(matches)} on {matches.pairs.device}>"
    assert_same(loaded.pairs, matches.pairs.numpy())
    assert_same(loaded.distance, matches.distance.numpy())


def test_homography_is_as_accurate_as_opencv(on, rng):
    ours, theirs = [], []
    for _ in range(10):
        a = rng.uniform(0, 1000, (400, 2)).astype("float32")
        truth = project(VIEW, a)
        b = (truth + rng.normal(0, 0.8, a.shape)).astype("float32")
        b[200:] = rng.uniform(0, 1000, (200, 2))
        matrix, inliers = tc.find_homography(on(a), on(b))
        assert_same(inliers, np.linalg.norm(project(matrix.numpy(), a) - b, axis=1) < 3)
        reference, _ = cv2.findHomography(a, b, cv2.RANSAC, 3)
        for errors, each in ((ours, matrix.numpy()), (theirs, reference)):
            errors.append(np.linalg.norm(project(each, a) - truth, axis=1).mean())
    assert np.mean(ours) <= np.mean(theirs)


def test_no_homography_is_none(on):
    line = on(np.float32([[at, 2 * at] for at in range(10)]))
    matrix, inliers = tc.find_homography(line, line)
    assert matrix is None
    assert_same(inliers, np.zeros(10, bool))


def test_a_view_of_a_photo_is_recovered():
    photo = tc.read_image(PHOTO, "gray").numpy()[0]
    view = cv2.warpPerspective(photo, VIEW, photo.shape[::-1])
    a, b = tc.sift(tc.asarray(photo)), tc.sift(tc.asarray(view))
    pairs = tc.match(a.descriptors, b.descriptors).pairs
    matrix, _ = tc.find_homography(a.xy[pairs[:, 0]], b.xy[pairs[:, 1]])
    points = a.xy.numpy()
    assert np.abs(project(matrix.numpy(), points) - project(VIEW, points)).max() < 0.5


def test_bad_arguments():
    points = tc.zeros((5, 2))
    with pytest.raises(TypeError, match="ratio must be a real number"):
        tc.match(points, points, ratio="high")
    with pytest.raises(TypeError, match="seed must be an integer"):
        tc.find_homography(points, points, seed=0.5)
    with pytest.raises(ValueError, match="seed must be from 0"):
        tc.find_homography(points, points, seed=-1)
    with pytest.raises(TypeError, match="pairs must be a Tercet array"):
        tc.Matches([], points)
    with pytest.raises(ValueError, match=r"must be \[M, 2\] and \[M\]"):
        tc.Matches(points, points)
