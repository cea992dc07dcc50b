"""Elementwise functions and operators, against NumPy."""

import gc
import operator

import numpy as np
import pytest
from support import assert_same, draw, supported

import tercet as tc

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # NumPy's, about NaN.

FLOAT_UNARY = """abs acos acosh asin asinh atan atanh ceil conj cos cosh exp expm1 floor isfinite
    isinf isnan log log10 log1p log2 negative positive real reciprocal round sign signbit sin sinh
    sqrt square tan tanh trunc"""
FLOAT_BINARY = """add atan2 copysign divide equal greater greater_equal hypot less
    less_equal logaddexp maximum minimum multiply nextafter not_equal pow remainder subtract"""
INTEGER_BINARY = """add bitwise_and bitwise_or bitwise_xor floor_divide logical_and logical_or
    logical_xor maximum minimum multiply remainder subtract"""


def compare(names, operands, on, **tolerance):
    arrays = [on(each) for each in operands]
    results = {name: getattr(tc, name)(*arrays) for name in names.split()}
    tc.eval(*results.values())  # Few kernels, since each takes a GPU's compiler a while.
    for name, result in results.items():
        assert_same(result, getattr(np, name)(*operands), name, **tolerance)


def test_functions_of_floats(on, rng):
    x1, x2 = 3 * draw(rng, (2, 7, 33))
    x1[0, :5] = [0, -0.0, np.inf, -np.inf, np.nan]
    # OpenCL allows pow an error of 16 ulp, the most of any; logaddexp cancels near 0.
    tolerance = {"rtol": 17 * 2.0**-23, "atol": 2.0**-22}
    compare(FLOAT_UNARY, [x1], on, **tolerance)
    compare(FLOAT_BINARY, [x1, x2[:1]], on, **tolerance)


def test_floor_division_of_floats(on, rng):
    x1, x2 = 3 * draw(rng, (2, 99))
    x1[:2], x2[:2] = [np.inf, -np.inf], 2
    expected = x1 // x2
    expected[:2] = x1[:2]  # As the standard has it; NumPy gives NaN.
    assert_same(on(x1) // on(x2), expected)


@pytest.mark.parametrize("dtypes", [("int32", "int32"), ("uint8", "int16")], ids="-".join)
def test_functions_of_integers(on, rng, dtypes):
    x1, x2 = (draw(rng, (5, 19), dtype) for dtype in dtypes)
    compare(INTEGER_BINARY, [x1, x2], on)
    compare("bitwise_left_shift bitwise_right_shift", [x1, x2 % 8], on)
    compare("bitwise_invert logical_not", [x1], on)


def test_functions_of_complex_numbers(on, rng):
    x = draw(rng, 40, "complex64")
    compare("abs conj imag real square", [x], on, rtol=4 * 2.0**-23)


def test_where_and_clip(on, rng):
    x, mask = draw(rng, (4, 9)), draw(rng, 9, "bool")
    assert_same(tc.where(on(mask), on(x), 2), np.where(mask, x, 2))
    assert_same(tc.clip(on(x), -0.5, max=0.25), np.clip(x, -0.5, 0.25))


def test_operators_plain_reflected_and_in_place(on, rng):
    a, b = rng.integers(1, 6, (2, 3, 3), np.int32)
    names = "add sub mul floordiv mod pow and or xor lshift rshift"
    pairs = []
    for name in names.split():
        plain, in_place = (getattr(operator, f"__{i}{name}__") for i in ("", "i"))
        x = on(a)
        assert in_place(x, on(b)) is x
        pairs += [(name, x, plain(a, b)), (name, plain(on(a), 3), plain(a, 3))]
        pairs.append((name, plain(3, on(a)), plain(3, a)))
    for each in (operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne):
        pairs.append((each, each(on(a), 3), each(a, 3)))
    for each in (operator.neg, operator.pos, operator.abs, operator.invert):
        pairs.append((each, each(on(a - 3)), each(a - 3)))
    tc.eval(*(actual for _, actual, _ in pairs))
    for name, actual, expected in pairs:
        assert_same(actual, expected, name)
    assert_same(on(a) @ on(b), a @ b)
    assert_same(operator.imatmul(on(a), on(b)), a @ b)


def test_true_division():
    x = tc.asarray([1.0, 4.0])
    assert ((x / 2).tolist(), (2 / x).tolist()) == ([0.5, 2], [2, 0.5])
    x /= 4
    assert x.tolist() == [0.25, 1]


def test_a_scalar_takes_the_dtype_of_the_array(device):
    for name in supported(device, ["float16", "bfloat16", "float32", "float64", "complex64"]):
        x = tc.ones(2, dtype=getattr(tc, name), device=device)
        for scalar in (2, 2.5, True, np.float64(2), 10**4):
            assert (x * scalar).dtype is (scalar * x).dtype is x.dtype


def test_a_numpy_scalar_keeps_its_dtype(on):
    data = np.arange(4, dtype=np.uint8)
    x = on(data)
    for scalar in (np.int64(100), np.array(100), np.uint8(100), np.int8(-100), np.float32(0.5)):
        for result in (x * scalar, scalar * x, np.multiply(x, scalar), tc.multiply(scalar, x)):
            assert_same(result, data * scalar, repr(scalar))
        for where in (np.where, tc.where):
            assert_same(where(x > 1, x, scalar), np.where(data > 1, data, scalar), repr(scalar))
    with pytest.raises(TypeError, match="cannot be stored in uint8"):
        x *= np.int64(100)


def test_an_integer_past_64_bits_suits_only_floats():
    assert (tc.ones(()) * 2**70).item() == 2**70
    with pytest.raises(ValueError, match="add: x2 does not fit in 64 bits"):
        tc.arange(3) + 2**70


def test_in_place_operators_keep_dtype_and_shape():
    x = tc.ones(3)
    x += tc.ones(3, dtype=tc.float64)
    assert_same(x, np.full(3, 2, np.float32))
    with pytest.raises(ValueError, match="shape"):
        x += tc.ones((2, 3))
    counts = tc.arange(3)
    with pytest.raises(TypeError, match="cannot be stored in int64"):
        counts /= 2
    assert (x.tolist(), counts.tolist()) == ([2, 2, 2], [0, 1, 2])


def test_fusion_can_be_turned_off():
    x, before = tc.ones(1000), tc.fusion_enabled()
    gc.collect()
    tc.synchronize()
    for enabled in (False, True):
        tc.set_fusion(enabled)
        in_use = tc.memory_info().in_use
        y = x + x
        assert tc.fusion_enabled() == enabled == (tc.memory_info().in_use == in_use)
        del y
    tc.set_fusion(before)
