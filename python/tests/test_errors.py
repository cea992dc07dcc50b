"""Bad input raises by cause, and nothing crashes the interpreter."""

import contextlib
import inspect
import re

import numpy as np
import pytest

import tercet as tc

IMAGE = tc.zeros((3, 3))
ENDLESS = []
ENDLESS.append(ENDLESS)


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (ValueError, "max_pool2d: a 5x5 window does not fit", lambda: tc.max_pool2d(IMAGE, 5)),
        (ValueError, "window must be an integer or (height", lambda: tc.unwrap(IMAGE, (1, 2, 3))),
        (ValueError, "'xy' or 'ij', not 'z'", lambda: tc.meshgrid(indexing="z")),
        (ValueError, "does not fit in 64 bits", lambda: tc.sum(IMAGE, axis=-(2**63))),
        (ValueError, "null character", lambda: tc.load("a\0b")),
        (ValueError, "differ in length", lambda: tc.asarray([[1], [2, 3]])),
        (ValueError, "differ in length", lambda: tc.asarray([1, [2]])),
        (ValueError, "differ in length", lambda: tc.asarray([IMAGE[0], [1, 2]])),
        (ValueError, "differ in length", lambda: tc.asarray([[1, 2], np.arange(3)])),
        (ValueError, "does not fit in 64 bits", lambda: tc.asarray(range(10**20))),
        (ValueError, "at most 8 dimensions", lambda: tc.asarray(ENDLESS)),
        (ValueError, "tpu", lambda: tc.zeros(1, device="tpu")),
        (TypeError, "sum: x must be a Tercet array, not list", lambda: tc.sum([1])),
        (TypeError, "kernel_size must be an integer", lambda: tc.max_pool2d(IMAGE, 2.0)),
        (TypeError, "dtype must be a Tercet dtype", lambda: tc.zeros(1, dtype=float)),
        (TypeError, "bitwise_invert", lambda: ~IMAGE),
        (TypeError, "does not hold numbers", lambda: tc.asarray("text")),
        (TypeError, "make an array with", tc.Array),
        (TypeError, "must be a Tercet array", lambda: tc.Array.__new__(tc.Array).shape),
        (IndexError, "out of range", lambda: IMAGE[3]),
        (IndexError, "out of range", lambda: IMAGE[10**30]),
        (IndexError, "not float", lambda: IMAGE[1.0]),
        (IndexError, "axis", lambda: tc.unstack(IMAGE, axis=2)),
        (MemoryError, "zeros", lambda: tc.zeros(2**55)),
        (RuntimeError, "missing-\\xff.png", lambda: tc.read_image(b"missing-\xff.png")),
    ],
)
def test_the_exception_names_the_cause(error, message, call):
    with pytest.raises(error, match=re.escape(message)):
        call()


@pytest.mark.parametrize("device", tc.devices()[1:], ids=str)
def test_mixed_devices_are_named(device):
    with pytest.raises(ValueError, match=f"cpu.*{device}"):
        tc.zeros(1, device="cpu") + tc.zeros(1, device=device)


def odd_values():
    # No size between small and impossible, which would only use up the machine's memory.
    numbers = [0, 1, 2, -1, 2**62, -(2**63), 2**64, 0.5, tc.nan, tc.inf, 1j, True, np.int8(1)]
    lists = [(), (1,), (2, 2), (0, -1), ((1, 0), (0, 1)), (1,) * 9, [None], ENDLESS, (2**62,) * 2]
    others = [None, ..., "", "\ud800", b"x", {}, object(), slice(1), tc.int8, tc.complex64]
    arrays = [tc.ones(shape) for shape in [(), (0,), (3,), (2, 5), (1, 2, 3), (1, 2, 2, 2)]]
    arrays += [tc.asarray([1, 0]), tc.asarray([True, False]), tc.asarray(-5), tc.asarray([1j])]
    rest = [*numbers, *lists, *others, arrays[2:4], np.ones(2), tc.Array.__new__(tc.Array)]
    return arrays, rest


def test_odd_arguments_work_or_raise(rng, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    public = {**vars(tc), **vars(tc.random)}
    for name in ("set_default_device", "set_fusion"):
        del public[name]
    functions = [f for name, f in public.items() if inspect.isfunction(f) and name[0] != "_"]
    functions += [tc.Array.__getitem__, tc.Array.__setitem__, tc.Array.__iadd__]
    assert len(functions) > 150
    for function in functions:
        arrays, rest = odd_values()
        parameters = inspect.signature(function).parameters.values()
        for _ in range(150):
            positional, named = [], {}
            for parameter in parameters:
                wants_array = re.search("Array|Operand", str(parameter))
                chance = 1 if parameter.name == "self" else 0.9 if wants_array else 0.1
                pool = arrays if rng.random() < chance else rest
                value = pool[rng.integers(len(pool))]
                if parameter.default is parameter.empty:
                    positional.append(value)
                elif parameter.kind is not parameter.POSITIONAL_ONLY and rng.random() < 0.4:
                    named[parameter.name] = value
            with contextlib.suppress(ValueError, TypeError, IndexError, MemoryError, RuntimeError):
                repr(function(*positional, **named))
