"""Blurring, image files and SIFT, against OpenCV."""

import numpy as np
import pytest
from support import PHOTO, assert_same, draw, peer

import tercet as tc

cv2 = peer("cv2")


def test_gaussian_blur(on, rng):
    for _ in range(10):
        x, sigma = draw(rng, rng.integers(20, 60, 2)), rng.uniform(0.5, 4)
        expected = cv2.GaussianBlur(x, (0, 0), sigma)
        assert_same(tc.gaussian_blur(on(x), sigma), expected, sigma, atol=1e-6)


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
def test_png_files_both_ways(device, on, rng, tmp_path, dtype):
    image, path = draw(rng, (3, 17, 23), dtype), tmp_path / "image.png"
    bgr = np.ascontiguousarray(image[::-1].transpose(1, 2, 0))
    tc.write_image(path, on(image))
    np.testing.assert_array_equal(cv2.imread(str(path), cv2.IMREAD_UNCHANGED), bgr)
    cv2.imwrite(str(path), ~bgr)
    assert_same(tc.read_image(path, device=device), ~image)


def test_sift_finds_and_describes_the_same_points(on, rng):
    top, left = rng.integers(0, 100, 2)
    gray = tc.read_image(PHOTO, "gray").numpy()[0, top : top + 300, left : left + 400].copy()
    ours = tc.sift(on(gray))
    points, descriptors = cv2.SIFT_create().detectAndCompute(gray, None)
    assert len(ours) == pytest.approx(len(points), rel=0.1)

    # OpenCV leaves in the quarter pixel by which doubling the image shifts it.
    xy = np.array([point.pt for point in points]) - 0.25
    distances = np.linalg.norm(ours.descriptors.numpy()[:, None] - descriptors, axis=2)
    offsets = np.linalg.norm(ours.xy.numpy() - xy[distances.argmin(axis=1)], axis=1)
    assert np.mean(offsets < 0.1) > 0.8
