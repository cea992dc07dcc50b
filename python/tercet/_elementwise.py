"""Elementwise functions. Operands broadcast and their dtypes promote.

A result is pending: it is computed when its values are first needed, in one pass with the
elementwise calls that led to it.
"""

from tercet import _core
from tercet._array import Array, Operand, operands

__all__ = [
    "abs",
    "acos",
    "acosh",
    "add",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "bitwise_and",
    "bitwise_invert",
    "bitwise_left_shift",
    "bitwise_or",
    "bitwise_right_shift",
    "bitwise_xor",
    "ceil",
    "clip",
    "conj",
    "copysign",
    "cos",
    "cosh",
    "divide",
    "equal",
    "exp",
    "expm1",
    "floor",
    "floor_divide",
    "greater",
    "greater_equal",
    "hypot",
    "imag",
    "isfinite",
    "isinf",
    "isnan",
    "less",
    "less_equal",
    "log",
    "log1p",
    "log2",
    "log10",
    "logaddexp",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
    "maximum",
    "minimum",
    "multiply",
    "negative",
    "nextafter",
    "not_equal",
    "positive",
    "pow",
    "real",
    "reciprocal",
    "remainder",
    "round",
    "sign",
    "signbit",
    "sin",
    "sinh",
    "sqrt",
    "square",
    "subtract",
    "tan",
    "tanh",
    "trunc",
    "where",
]


def abs(x: Array, /) -> Array:
    """The magnitude, which is real for complex numbers."""
    return _core.abs(x)


def negative(x: Array, /) -> Array:
    """-x; integers wrap."""
    return _core.negative(x)


def positive(x: Array, /) -> Array:
    """+x."""
    return _core.positive(x)


def reciprocal(x: Array, /) -> Array:
    """1 / x."""
    return _core.reciprocal(x)


def square(x: Array, /) -> Array:
    """x * x."""
    return _core.square(x)


def sign(x: Array, /) -> Array:
    """-1, 0 or 1; for complex numbers, x / abs(x)."""
    return _core.sign(x)


def ceil(x: Array, /) -> Array:
    """Rounds up."""
    return _core.ceil(x)


def floor(x: Array, /) -> Array:
    """Rounds down."""
    return _core.floor(x)


def trunc(x: Array, /) -> Array:
    """Rounds toward zero."""
    return _core.trunc(x)


def round(x: Array, /) -> Array:
    """Rounds to the nearest integer, and a half to the even one."""
    return _core.round(x)


def sqrt(x: Array, /) -> Array:
    """The square root."""
    return _core.sqrt(x)


def exp(x: Array, /) -> Array:
    """e to the power of x."""
    return _core.exp(x)


def expm1(x: Array, /) -> Array:
    """exp(x) - 1, accurate near 0."""
    return _core.expm1(x)


def log(x: Array, /) -> Array:
    """The natural logarithm."""
    return _core.log(x)


def log1p(x: Array, /) -> Array:
    """log(1 + x), accurate near 0."""
    return _core.log1p(x)


def log2(x: Array, /) -> Array:
    """The logarithm to base 2."""
    return _core.log2(x)


def log10(x: Array, /) -> Array:
    """The logarithm to base 10."""
    return _core.log10(x)


def sin(x: Array, /) -> Array:
    """The sine of radians."""
    return _core.sin(x)


def cos(x: Array, /) -> Array:
    """The cosine of radians."""
    return _core.cos(x)


def tan(x: Array, /) -> Array:
    """The tangent of radians."""
    return _core.tan(x)


def asin(x: Array, /) -> Array:
    """The inverse sine."""
    return _core.asin(x)


def acos(x: Array, /) -> Array:
    """The inverse cosine."""
    return _core.acos(x)


def atan(x: Array, /) -> Array:
    """The inverse tangent."""
    return _core.atan(x)


def sinh(x: Array, /) -> Array:
    """The hyperbolic sine."""
    return _core.sinh(x)


def cosh(x: Array, /) -> Array:
    """The hyperbolic cosine."""
    return _core.cosh(x)


def tanh(x: Array, /) -> Array:
    """The hyperbolic tangent."""
    return _core.tanh(x)


def asinh(x: Array, /) -> Array:
    """The inverse hyperbolic sine."""
    return _core.asinh(x)


def acosh(x: Array, /) -> Array:
    """The inverse hyperbolic cosine."""
    return _core.acosh(x)


def atanh(x: Array, /) -> Array:
    """The inverse hyperbolic tangent."""
    return _core.atanh(x)


def real(x: Array, /) -> Array:
    """The real part."""
    return _core.real(x)


def imag(x: Array, /) -> Array:
    """The imaginary part."""
    return _core.imag(x)


def conj(x: Array, /) -> Array:
    """The complex conjugate."""
    return _core.conj(x)


def isfinite(x: Array, /) -> Array:
    """Whether x is neither infinite nor NaN."""
    return _core.isfinite(x)


def isinf(x: Array, /) -> Array:
    """Whether x is infinite."""
    return _core.isinf(x)


def isnan(x: Array, /) -> Array:
    """Whether x is NaN."""
    return _core.isnan(x)


def signbit(x: Array, /) -> Array:
    """Whether the sign bit is set, as it is for -0.0."""
    return _core.signbit(x)


def logical_not(x: Array, /) -> Array:
    """Whether x is zero."""
    return _core.logical_not(x)


def bitwise_invert(x: Array, /) -> Array:
    """~x."""
    return _core.bitwise_invert(x)


def add(x1: Operand, x2: Operand, /) -> Array:
    """x1 + x2; integers wrap."""
    return _core.add(*operands(x1, x2))


def subtract(x1: Operand, x2: Operand, /) -> Array:
    """x1 - x2; integers wrap."""
    return _core.subtract(*operands(x1, x2))


def multiply(x1: Operand, x2: Operand, /) -> Array:
    """x1 * x2; integers wrap."""
    return _core.multiply(*operands(x1, x2))


def divide(x1: Operand, x2: Operand, /) -> Array:
    """x1 / x2, which is a float for integers too."""
    return _core.divide(*operands(x1, x2))


def floor_divide(x1: Operand, x2: Operand, /) -> Array:
    """x1 // x2. An integer divided by 0 gives 0."""
    return _core.floor_divide(*operands(x1, x2))


def remainder(x1: Operand, x2: Operand, /) -> Array:
    """x1 % x2, with the sign of x2. An integer divided by 0 gives 0."""
    return _core.remainder(*operands(x1, x2))


def pow(x1: Operand, x2: Operand, /) -> Array:
    """x1 ** x2. An integer to a negative power gives 0, unless it is 1 or -1."""
    return _core.pow(*operands(x1, x2))


def maximum(x1: Operand, x2: Operand, /) -> Array:
    """The greater of the two; NaN wins."""
    return _core.maximum(*operands(x1, x2))


def minimum(x1: Operand, x2: Operand, /) -> Array:
    """The lesser of the two; NaN wins."""
    return _core.minimum(*operands(x1, x2))


def hypot(x1: Operand, x2: Operand, /) -> Array:
    """sqrt(x1 * x1 + x2 * x2), without overflow on the way."""
    return _core.hypot(*operands(x1, x2))


def logaddexp(x1: Operand, x2: Operand, /) -> Array:
    """log(exp(x1) + exp(x2)), without overflow on the way."""
    return _core.logaddexp(*operands(x1, x2))


def atan2(x1: Operand, x2: Operand, /) -> Array:
    """The angle of the point whose y is x1 and whose x is x2, in -pi..pi."""
    return _core.atan2(*operands(x1, x2))


def copysign(x1: Operand, x2: Operand, /) -> Array:
    """The magnitude of x1 with the sign of x2."""
    return _core.copysign(*operands(x1, x2))


def nextafter(x1: Operand, x2: Operand, /) -> Array:
    """The next number after x1 in the direction of x2."""
    return _core.nextafter(*operands(x1, x2))


def equal(x1: Operand, x2: Operand, /) -> Array:
    """x1 == x2."""
    return _core.equal(*operands(x1, x2))


def not_equal(x1: Operand, x2: Operand, /) -> Array:
    """x1 != x2."""
    return _core.not_equal(*operands(x1, x2))


def less(x1: Operand, x2: Operand, /) -> Array:
    """x1 < x2."""
    return _core.less(*operands(x1, x2))


def less_equal(x1: Operand, x2: Operand, /) -> Array:
    """x1 <= x2."""
    return _core.less_equal(*operands(x1, x2))


def greater(x1: Operand, x2: Operand, /) -> Array:
    """x1 > x2."""
    return _core.greater(*operands(x1, x2))


def greater_equal(x1: Operand, x2: Operand, /) -> Array:
    """x1 >= x2."""
    return _core.greater_equal(*operands(x1, x2))


def logical_and(x1: Operand, x2: Operand, /) -> Array:
    """Whether both are not zero."""
    return _core.logical_and(*operands(x1, x2))


def logical_or(x1: Operand, x2: Operand, /) -> Array:
    """Whether either is not zero."""
    return _core.logical_or(*operands(x1, x2))


def logical_xor(x1: Operand, x2: Operand, /) -> Array:
    """Whether exactly one is not zero."""
    return _core.logical_xor(*operands(x1, x2))


def bitwise_and(x1: Operand, x2: Operand, /) -> Array:
    """x1 & x2."""
    return _core.bitwise_and(*operands(x1, x2))


def bitwise_or(x1: Operand, x2: Operand, /) -> Array:
    """x1 | x2."""
    return _core.bitwise_or(*operands(x1, x2))


def bitwise_xor(x1: Operand, x2: Operand, /) -> Array:
    """x1 ^ x2."""
    return _core.bitwise_xor(*operands(x1, x2))


def bitwise_left_shift(x1: Operand, x2: Operand, /) -> Array:
    """x1 << x2. A count that is negative, or past the width, shifts every bit out."""
    return _core.bitwise_left_shift(*operands(x1, x2))


def bitwise_right_shift(x1: Operand, x2: Operand, /) -> Array:
    """x1 >> x2. A count that is negative, or past the width, shifts every bit out."""
    return _core.bitwise_right_shift(*operands(x1, x2))


def where(condition: Array, x1: Operand, x2: Operand, /) -> Array:
    """x1 where the condition is true, and x2 elsewhere."""
    return _core.where(condition, *operands(x1, x2, condition))


def clip(x: Array, /, min: Operand | None = None, max: Operand | None = None) -> Array:
    """x within the limits, in its own dtype. If they cross, max wins."""
    return _core.clip(x, min, max)
