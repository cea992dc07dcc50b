"""Other people's code, which knows Tercet only through the array API standard."""

import numpy as np
from support import assert_same, draw, peer


def test_einops(device, on, rng):
    einops, x = peer("einops.array_api"), draw(rng, (2, 3, 4, 6))
    for call in (
        lambda a: einops.rearrange(a, "n c h (w p) -> n (h w) (c p)", p=2),
        lambda a: einops.reduce(a, "n c (h 2) (w 2) -> n c h w", "max"),
        lambda a: einops.repeat(a, "n c h w -> n c h (w 3)"),
        lambda a: einops.pack([a, a[:, 0]], "n * h w")[0],
    ):
        result = call(on(x))
        assert result.device == device
        assert_same(result, call(x))


def test_scipy(device, on, rng):
    special, stats, x = peer("scipy.special"), peer("scipy.stats"), draw(rng, (5, 8))
    for call in (lambda a: special.softmax(a, axis=1), stats.zscore):
        result = call(on(x))
        assert result.device == device
        assert_same(result, call(x), rtol=1e-6, atol=1e-6)  # A few roundings of numbers near 1.


def test_scikit_learn(device, on, rng):
    preprocessing, metrics = peer("sklearn.preprocessing"), peer("sklearn.metrics")
    x, (truth, guess) = draw(rng, (20, 4)), rng.integers(0, 3, (2, 50))
    expected = preprocessing.MinMaxScaler().fit_transform(x)
    with peer("sklearn").config_context(array_api_dispatch=True):
        scaled = preprocessing.MinMaxScaler().fit_transform(on(x))
        accuracy = metrics.accuracy_score(on(truth), on(guess))
    assert scaled.device == device
    assert_same(scaled, expected, atol=1e-6)
    np.testing.assert_allclose(accuracy, np.mean(truth == guess), rtol=1e-7)
