"""SIFT's options and feature files, as Python passes them. The C++ suite checks the results."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support import PHOTO, assert_same

import tercet as tc

ARRAYS = ("xy", "scale", "angle", "response", "descriptors")


def assert_same_features(actual, expected):
    for name in ARRAYS:
        assert_same(getattr(actual, name), getattr(expected, name).numpy())


@pytest.fixture
def image(device):
    return tc.read_image(PHOTO, device=device)[:, 150:350, 200:440]


def test_every_option_arrives_and_comes_back_from_a_file(device, on, rng, image, tmp_path):
    mask = rng.random((200, 240)) < 0.5
    chosen = {
        "n_layers": 4,
        "contrast_threshold": 0.03,
        "edge_threshold": 12.5,
        "sigma": 1.7,
        "upscale": False,
        "max_features": 15,
        "upright": True,
        "root": False,
        "descriptor_scale": 1.1,
        "descriptors": True,
    }
    features = tc.sift(image, mask=on(mask), **chosen)
    assert (len(features), features.image_size) == (15, (200, 240))
    features.orientation_applied = True
    path = tmp_path / "a.npz"
    tc.save_features(path, features)

    with np.load(path) as stored:
        assert {name: stored[f"sift_{name}"] for name in chosen} == chosen
        assert (stored["format_version"], stored["orientation_applied"]) == (1, True)
        assert stored["image_size"].tolist() == [200, 240]
        np.testing.assert_array_equal(stored["sift_mask"], mask)
        for name in ARRAYS:
            assert_same(getattr(features, name), stored[name])

    loaded = tc.load_features(path, device)
    assert (loaded.xy.device, loaded.orientation_applied) == (device, True)
    assert loaded.options == tc.SiftOptions(mask=on(mask), **chosen)
    assert loaded.options != replace(loaded.options, mask=on(~mask))
    assert_same_features(tc.sift(image, **vars(loaded.options)), loaded)


def test_defaults_and_tiles(image):
    features = tc.sift(image)
    assert features.options == tc.SiftOptions()
    assert_same_features(tc.sift(image, max_memory=4 << 20), features)
    with pytest.raises(MemoryError, match="max_memory is 10 bytes"):
        tc.sift(image, max_memory=10)


def test_selections_keep_their_origin(image):
    features = tc.sift(image, descriptors=False)
    large = features[features.scale > 3].to_device("cpu")
    assert large.descriptors.shape == (len(large), 0)
    assert (large.image_size, large.options) == ((200, 240), tc.SiftOptions(descriptors=False))


def test_a_tuple_selects_nothing():
    features = tc.Features(tc.zeros((3, 2)), tc.ones(3), tc.zeros(3), tc.ones(3))
    assert len(features[[1, 0]]) == 2
    with pytest.raises(TypeError, match="not a tuple"):
        features[1, 0]


@pytest.mark.parametrize(
    "bad", [{"sigma": 0}, {"n_layers": 2**70}, {"root": "yes"}, {"mask": tc.ones(3, device="cpu")}]
)
def test_options_that_sift_refuses_can_be_compared(bad):
    assert tc.SiftOptions(**bad) != tc.SiftOptions()
    assert tc.SiftOptions(**bad) == tc.SiftOptions(**bad)


def test_features_from_arrays(tmp_path):
    arrays = tc.zeros((3, 2)), tc.ones(3), tc.zeros(3), tc.ones(3)
    tc.save_features(tmp_path / "a", tc.Features(*arrays))
    loaded = tc.load_features(tmp_path / "a")
    assert (loaded.descriptors.shape, loaded.image_size, loaded.options) == ((3, 0), (0, 0), None)
    with pytest.raises(TypeError, match="options must be SiftOptions or None, not dict"):
        tc.Features(*arrays, options={})
    with pytest.raises(TypeError, match="features must be Features, not tuple"):
        tc.save_features(tmp_path / "a", arrays)


def test_a_file_of_version_1_opens():
    """Never write this file again."""
    features = tc.load_features(Path(__file__).with_name("features_version_1.npz"))
    assert features.xy.tolist() == [[1.5, 2.5]]
    assert [features.scale.item(), features.angle.item(), features.response.item()] == [2, 3, 0.25]
    assert features.descriptors.tolist() == [list(range(128))]
    assert (features.image_size, features.orientation_applied) == ((4, 6), True)
    mask = tc.ones((4, 6), dtype=tc.bool)
    assert features.options == tc.SiftOptions(sigma=2, max_features=9, mask=mask, root=True)


def test_rgb_to_gray(device):
    gray = tc.rgb_to_gray(tc.read_image(PHOTO, device=device))
    assert_same(gray, tc.read_image(PHOTO, "gray").numpy())
