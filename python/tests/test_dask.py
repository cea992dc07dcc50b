"""Dask, and the example that uses it, with workers in processes of their own on loopback."""

import contextlib
import os
import signal

import numpy as np
import pytest
from support import PHOTO, assert_same, draw, peer

import tercet as tc

distributed = peer("distributed")
example = peer("cluster")
tercet_dask = peer("tercet.dask")

MEMORY_LIMIT = 400 * 2**20


@contextlib.contextmanager
def start(devices, **options):
    with (
        distributed.LocalCluster(
            host="127.0.0.1", n_workers=2, threads_per_worker=1, dashboard_address=None, **options
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        tercet_dask.assign_devices(client, devices)
        yield client


def test_dask_works_on_tercet_chunks(rng):
    data = rng.integers(-9, 9, (10, 12)).astype(np.float32)
    x = tercet_dask.from_array(tc.asarray(data), chunks=(4, 5))
    for call in (
        lambda a: a,
        lambda a: abs(2 * a + a)[1:, ::2].T,
        lambda a: a.astype(np.int16),
        lambda a: a.sum(axis=0),
        lambda a: a.max(),
        lambda a: a.mean(axis=1),
        lambda a: np.concatenate([a, a]),
        lambda a: a @ a.T,
        lambda a: a[a > 5],
        lambda a: a[[0, 3]],
        lambda a: a[:, [7, 0, 11, 1]],
        lambda a: a.clip(1, 5),
    ):
        assert_same(call(x).compute(scheduler="sync"), call(data))
    for call in (lambda a: a.std(), lambda a: a.var(axis=0)):
        assert_same(call(x).compute(scheduler="sync"), call(data), rtol=1e-6)  # A few roundings.
    assert_same(x.rechunk(3).compute(scheduler="sync"), data)
    blurred = x.map_overlap(lambda a: tc.max_pool2d(a, 3, 1, 1), depth=1, boundary="reflect")
    assert_same(blurred.compute(scheduler="sync"), tc.max_pool2d(tc.asarray(data), 3, 1, 1).numpy())


def test_an_image_larger_than_a_worker_is_pooled_though_one_is_killed(rng, tmp_path):
    path, side = tmp_path / "image.npy", 11 * 2048
    np.save(path, draw(rng, (side, side), "uint8"))
    assert path.stat().st_size > MEMORY_LIMIT
    expected = example.pool_whole(tc.asarray(np.load(path, mmap_mode="r"))).numpy()

    with start(["cpu"], memory_limit=MEMORY_LIMIT) as client:
        processes = client.run(os.getpid)
        pooled = client.persist(example.pool(path))
        first = next(distributed.as_completed(distributed.futures_of(pooled)))
        victim = client.who_has([first])[first.key][0]  # Its results are lost with it.
        os.kill(processes[victim], signal.SIGKILL)
        distributed.wait(pooled, timeout=600)  # A worker that is out of memory pauses for ever.
        assert_same(pooled.compute(), expected)
        assert victim not in client.nthreads()
    path.unlink()


@pytest.fixture(scope="module")
def mixed_cluster():
    devices = [tc.devices()[0], tc.devices()[-1]]
    with start(devices, memory_limit=0) as client:
        yield client, devices


def test_arrays_land_on_the_device_of_each_worker(mixed_cluster):
    client, devices = mixed_cluster
    defaults = client.run(tc.default_device)
    assert sorted(map(str, defaults.values())) == sorted(map(str, devices))
    for source, target in (list(defaults), list(defaults)[::-1]):
        made = client.submit(tc.arange, 5, workers=[source], pure=False)
        seen = client.submit(lambda x: (x.device, x.tolist()), made, workers=[target], pure=False)
        assert seen.result() == (defaults[target], [0, 1, 2, 3, 4])


def test_workers_on_different_devices_pool_one_image(mixed_cluster, rng, tmp_path):
    image = draw(rng, (200, 136))
    np.save(tmp_path / "image.npy", image)
    expected = example.pool_whole(tc.asarray(image)).numpy()
    assert_same(example.pool(tmp_path / "image.npy", side=64).compute(), expected)


def test_sift_of_a_folder(mixed_cluster, tmp_path):
    client, _ = mixed_cluster
    photo = tc.read_image(PHOTO)
    for at in range(4):
        tc.write_image(tmp_path / f"{at}.png", photo[:, 100:260, 100 * at : 100 * at + 200])
    found = example.sift(client, tmp_path)
    assert list(found) == ["0.png", "1.png", "2.png", "3.png"]
    for name, features in found.items():
        expected = tc.sift(tc.read_image(tmp_path / name, device=features.xy.device))
        assert len(expected) > 0
        assert_same(features.xy, expected.xy.numpy())
        assert_same(features.descriptors, expected.descriptors.numpy())
