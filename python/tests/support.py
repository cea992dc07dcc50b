import importlib
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tercet as tc

ROOT = Path(__file__).resolve().parents[2]
PHOTO = ROOT / "data" / "coffee.png"

INTEGERS = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
DTYPES = ["bool", *INTEGERS, "float16", "float32", "float64", "complex64", "complex128"]


def peer(name):
    """Imports a library to compare with. Without it the test is skipped, but in CI it fails."""
    if os.environ.get("CI") == "true":
        return importlib.import_module(name)
    return pytest.importorskip(name, reason=f"{name} is not installed, so it is not compared")


def supported(device, dtypes):
    return [name for name in dtypes if device.has_float64 or name not in ("float64", "complex128")]


def draw(rng, shape, dtype="float32"):
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.5)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        return rng.integers(limits.min, limits.max, shape, dtype, endpoint=True)
    values = rng.standard_normal(shape)
    if dtype.kind == "c":
        values = values + 1j * rng.standard_normal(shape)
    return np.asarray(values, dtype)


def draw_shape(rng, least_ndim=1, most_ndim=4):
    return tuple(rng.integers(1, 7, rng.integers(least_ndim, most_ndim + 1)).tolist())


def assert_same(actual, expected, note="", *, rtol=0, atol=0):
    """The same shape, dtype and values, exactly unless a tolerance is given."""
    assert isinstance(actual, tc.Array), note
    actual, expected, note = actual.numpy(), np.asarray(expected), str(note)
    if rtol or atol:
        np.testing.assert_allclose(actual, expected, rtol, atol, err_msg=note, strict=True)
    else:
        np.testing.assert_array_equal(actual, expected, err_msg=note, strict=True)


def run_python(code, folder=None):
    """Runs code in a new interpreter that finds this same package, and gives what it printed."""
    environment = {**os.environ, "PYTHONPATH": str(Path(tc.__file__).parents[1])}
    command = [sys.executable, "-c", code]
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout
