import copy
import pickle
from pathlib import Path

import numpy as np
import pytest
from support import DTYPES, assert_same, draw, supported

import tercet as tc


@pytest.mark.parametrize("protocol", [2, 5])
def test_round_trip(device, on, rng, protocol):
    for name in supported(device, DTYPES):
        for data in (draw(rng, shape, name) for shape in [(), (0, 2), (3, 4)]):
            x = pickle.loads(pickle.dumps(tc.flip(on(data)), protocol))
            assert x.device == device
            assert_same(x, np.flip(data))


def test_the_values_can_travel_out_of_band():
    buffers = []
    message = pickle.dumps(tc.arange(1000), 5, buffer_callback=buffers.append)
    assert len(message) < 200
    assert_same(pickle.loads(message, buffers=buffers), np.arange(1000))


def test_dtypes_and_devices(device):
    assert pickle.loads(pickle.dumps([tc.bool, device])) == [tc.bool, device]
    assert copy.deepcopy(tc.float32) is tc.float32


def test_features_keep_their_origin(on, rng):
    mask = on(rng.random((40, 50)) < 0.5)
    features = tc.sift(on(draw(rng, (40, 50), "uint8")), mask=mask, root=True)
    features.orientation_applied = True
    twin = pickle.loads(pickle.dumps(features))
    assert_same(twin.descriptors, features.descriptors.numpy())
    assert (twin.image_size, twin.orientation_applied) == ((40, 50), True)
    assert twin.options == tc.SiftOptions(mask=mask, root=True)


def test_results_have_named_fields_and_public_classes():
    x = tc.ones((1, 1, 2, 2))
    for result, field in [
        (tc.max_pool2d_with_argmax(x, 2), "indices"),
        (tc.adaptive_max_pool2d_with_argmax(x, 1), "indices"),
        (tc.roi_pool(x, tc.zeros((1, 5)), 1), "argmax"),
        (tc.grid_sample_backward(x, x, tc.zeros((1, 2, 2, 2))), "grad_grid"),
        (tc.spatial_transformer_backward(x, x, tc.zeros((1, 2, 3))), "grad_theta"),
        (tc.find_homography(x[0, 0], x[0, 0]), "inliers"),
        (tc.top_k(x, 1), "indices"),
        (tc.memory_info(), "cached"),
    ]:
        assert getattr(result, field) is result[1]
        assert type(result).__module__ == "tercet"
        assert type(pickle.loads(pickle.dumps(result))) is type(result)


def test_a_pickle_of_release_0_1_opens():
    """Never write this file again. Its array is on cuda:63, which no machine has."""
    stored = pickle.loads(Path(__file__).with_name("saved_by_0.1.pickle").read_bytes())
    assert_same(stored["array"], np.int16([[1, -2, 3], [400, 5, 6]]))
    assert stored["array"].device == tc.default_device()
    assert (stored["dtype"], stored["device"]) == (tc.bfloat16, tc.Device("cpu"))
    assert stored["features"].xy.tolist() == [[1.5, 2.5]]
    assert stored["features"].descriptors.tolist() == [list(range(128))]
    assert stored["features"].options is None


def test_a_later_version_is_refused():
    load, (version, *state) = tc.zeros(1).__reduce_ex__(2)
    with pytest.raises(ValueError, match="cannot read version 2"):
        load(version + 1, *state)
