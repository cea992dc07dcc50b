"""examples/spatial_transformer.py learns, and learns the same on every run."""

from support import PHOTO, peer
from torch_support import assert_identical, on_each_device

example = peer("spatial_transformer")


@on_each_device
def test_it_undoes_warps_and_two_runs_give_identical_weights(place):
    photo = example.load(PHOTO, place)
    first, second = example.train(photo), example.train(photo)
    before, after, _ = example.evaluate(first, photo)
    assert before > 2 and after < before / 6
    assert_identical(first.state_dict(), second.state_dict())
