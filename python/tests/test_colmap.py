"""The export to COLMAP, and what the real COLMAP makes of it."""

import itertools
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing

import numpy as np
import pytest
from support import PHOTO

import tercet as tc

VIEWS = {
    "left.png": [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
    "Rïght.JPG": [[0.9, 0.1, -100], [-0.1, 0.9, 30], [0, 0, 1]],
    "sub/tilted.png": [[1.1, 0, -60], [0.05, 1.1, -20], [4e-4, 0, 1]],
}


def test_matches_keep_their_order_and_may_be_plain_arrays(on, tmp_path):
    pairs = on(np.array([[3, 1]]))
    matches = {("b", "c"): tc.Matches(pairs, on(np.zeros(1, "float32"))), ("a", "b"): pairs[:0]}
    tc.write_colmap_matches(tmp_path / "list", matches)
    assert (tmp_path / "list").read_text() == "b c\n3 1\n\na b\n\n"


def test_mistakes_are_named(tmp_path):
    pairs = tc.asarray([[0, 0]])
    with pytest.raises(ValueError, match="cannot hold the name 'my photo'"):
        tc.write_colmap_matches(tmp_path / "list", {("a", "my photo"): pairs})
    with pytest.raises(TypeError, match="each key must be two names"):
        tc.write_colmap_matches(tmp_path / "list", {"ab": pairs})
    with pytest.raises(TypeError, match="must be a mapping"):
        tc.write_colmap_matches(tmp_path / "list", [pairs])
    with pytest.raises(TypeError, match="must be Features"):
        tc.write_colmap_features(tmp_path / "file", pairs)
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(shutil.which("colmap") is None, reason="COLMAP is not installed")
def test_colmap_imports_the_files_and_verifies_the_pairs(tmp_path):
    photo, features = tc.read_image(PHOTO), {}
    for folder in ("images", "features"):
        (tmp_path / folder / "sub").mkdir(parents=True)
    for name, homography in VIEWS.items():
        view = tc.warp_perspective(photo, tc.asarray(homography, dtype=tc.float32), (360, 440))
        tc.write_image(tmp_path / "images" / name, view)
        features[name] = tc.sift(view, root=True)
        tc.write_colmap_features(tmp_path / "features" / f"{name}.txt", features[name])
    matches = {
        (a, b): tc.match(features[a].descriptors, features[b].descriptors, cross_check=True)
        for a, b in itertools.combinations(VIEWS, 2)
    }
    tc.write_colmap_matches(tmp_path / "matches.txt", matches)

    for command in (
        "feature_importer --image_path images --import_path features",
        "matches_importer --match_list_path matches.txt --match_type raw --SiftMatching.use_gpu 0",
    ):
        words = ["colmap", *command.split(), "--database_path", "scene.db"]
        environment = {**os.environ, "QT_QPA_PLATFORM": "offscreen"}
        subprocess.run(words, cwd=tmp_path, env=environment, check=True)

    with closing(sqlite3.connect(tmp_path / "scene.db")) as database:
        ids = dict(database.execute("SELECT name, image_id FROM images"))
        keypoints = dict(database.execute("SELECT image_id, data FROM keypoints"))
        descriptors = dict(database.execute("SELECT image_id, data FROM descriptors"))
        verified = dict(database.execute("SELECT pair_id, rows FROM two_view_geometries"))
    for name, found in features.items():
        frames = np.frombuffer(keypoints[ids[name]], "float32").reshape(len(found), -1)
        np.testing.assert_array_equal(frames[:, :2], found.xy.numpy() + 0.5)
        assert descriptors[ids[name]] == found.descriptors.numpy().tobytes()
    for names, found in matches.items():
        low, high = sorted(ids[name] for name in names)
        assert verified[low * (2**31 - 1) + high] > max(100, 0.9 * len(found))
