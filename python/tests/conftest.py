import os
import zlib

import numpy as np
import pytest

import tercet as tc

os.environ["SCIPY_ARRAY_API"] = "1"  # SciPy reads it on import.


def pytest_sessionstart():
    required = os.environ.get("TERCET_REQUIRE_BACKENDS", "").split(",")
    for name, problem in tc.backends():
        if name in required and problem is not None:
            raise pytest.UsageError(f"the {name} backend is required, but {problem}")


@pytest.fixture(params=tc.devices(), ids=str)
def device(request):
    return request.param


@pytest.fixture
def on(device):
    """Copies NumPy data to the device."""
    return lambda data: tc.asarray(data, device=device, copy=True)


@pytest.fixture
def rng(request):
    """Seeded by the test's name, so that a failure repeats when its test runs alone."""
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))
