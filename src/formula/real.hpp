// Formulas for real numbers and integers that take more than one instruction.
#pragma once

#include <limits>

#include "formula/value.hpp"

namespace tercet::impl::formula {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

Value isnan(Value a);
Value isinf(Value a);
Value isfinite(Value a);
Value signbit(Value a);

Value abs(Value a);
Value sign(Value a);
Value round(Value a);
Value logaddexp(Value a, Value b);

// `dtype` is the one in which the operands were stored.
Value nextafter(Value a, Value b, DType dtype);

// An integer divided by 0 gives 0 in both.
Value floor_divide(Value a, Value b);
Value remainder(Value a, Value b);

// An integer to a negative power gives the whole part of the true result, or 0 for a base of 0.
Value power(Value a, Value b);

// A count that is negative, or past the width, shifts every bit out.
Value shifted_left(Value a, Value count);
Value shifted_right(Value a, Value count);

inline Value real(Value a) { return a; }
inline Value imag(Value a) { return a.like(0); }
inline Value conj(Value a) { return a; }

}  // namespace tercet::impl::formula
