// The elementwise functions of the Python array API standard, version 2024.12.
//
// Operands broadcast and their dtypes promote. A result is pending: it is computed when its values
// are first needed, in one pass with the elementwise calls that led to it.
#pragma once

#include <concepts>
#include <optional>
#include <utility>
#include <vector>

#include "tercet/array.hpp"
#include "tercet/c/elementwise.h"
#include "tercet/scalar.hpp"

namespace tercet {

/// Starts the work for those that are pending, on the current stream, and lets go of what they
/// read. Arrays of one shape share a pass.
inline void eval(const std::vector<Array>& arrays) {
  detail::check(tercet_eval(detail::handles(arrays).data(), std::ssize(arrays)));
}

template <std::same_as<Array>... Arrays>
void eval(const Arrays&... arrays) {
  eval(std::vector<Array>{arrays...});
}

/// For the whole process. Without fusion each call runs at once, and gives the same values.
inline void set_fusion(bool enabled) { detail::check(tercet_set_fusion(enabled)); }

inline bool fusion_enabled() { return detail::ask(tercet_fusion_enabled); }

namespace detail {

/// Releases the operands on return. Left as parameters, they would live to the end of the caller's
/// statement, and `x.set(1, x[0] + 1)` would have to copy x.
template <class Function, class... Operands>
Array consume(Function function, Operands&... operands) {
  return make_array(function, Operands(std::move(operands)).handle()...);
}

}  // namespace detail

// Arithmetic. Integers wrap. divide gives a float; floor_divide rounds down, and remainder takes
// the sign of x2. An integer divided by 0 gives 0 in both.
inline Array add(Operand x1, Operand x2) { return detail::consume(tercet_add, x1, x2); }
inline Array subtract(Operand x1, Operand x2) { return detail::consume(tercet_subtract, x1, x2); }
inline Array multiply(Operand x1, Operand x2) { return detail::consume(tercet_multiply, x1, x2); }
inline Array divide(Operand x1, Operand x2) { return detail::consume(tercet_divide, x1, x2); }
inline Array floor_divide(Operand x1, Operand x2) {
  return detail::consume(tercet_floor_divide, x1, x2);
}
inline Array remainder(Operand x1, Operand x2) { return detail::consume(tercet_remainder, x1, x2); }
inline Array negative(Array x) { return detail::consume(tercet_negative, x); }
inline Array positive(Array x) { return detail::consume(tercet_positive, x); }
inline Array reciprocal(Array x) { return detail::consume(tercet_reciprocal, x); }
inline Array square(Array x) { return detail::consume(tercet_square, x); }
inline Array abs(Array x) { return detail::consume(tercet_abs, x); }
inline Array sign(Array x) { return detail::consume(tercet_sign, x); }

// An integer to a negative power gives 0, unless it is 1 or -1.
inline Array pow(Operand x1, Operand x2) { return detail::consume(tercet_pow, x1, x2); }

// NaN wins.
inline Array maximum(Operand x1, Operand x2) { return detail::consume(tercet_maximum, x1, x2); }
inline Array minimum(Operand x1, Operand x2) { return detail::consume(tercet_minimum, x1, x2); }

// round takes a half to the even neighbour. Integers stay as they are.
inline Array ceil(Array x) { return detail::consume(tercet_ceil, x); }
inline Array floor(Array x) { return detail::consume(tercet_floor, x); }
inline Array trunc(Array x) { return detail::consume(tercet_trunc, x); }
inline Array round(Array x) { return detail::consume(tercet_round, x); }

// These give floats, also for integers.
inline Array sqrt(Array x) { return detail::consume(tercet_sqrt, x); }
inline Array hypot(Operand x1, Operand x2) { return detail::consume(tercet_hypot, x1, x2); }
inline Array exp(Array x) { return detail::consume(tercet_exp, x); }
inline Array expm1(Array x) { return detail::consume(tercet_expm1, x); }
inline Array log(Array x) { return detail::consume(tercet_log, x); }
inline Array log1p(Array x) { return detail::consume(tercet_log1p, x); }
inline Array log2(Array x) { return detail::consume(tercet_log2, x); }
inline Array log10(Array x) { return detail::consume(tercet_log10, x); }
inline Array logaddexp(Operand x1, Operand x2) { return detail::consume(tercet_logaddexp, x1, x2); }
inline Array sin(Array x) { return detail::consume(tercet_sin, x); }
inline Array cos(Array x) { return detail::consume(tercet_cos, x); }
inline Array tan(Array x) { return detail::consume(tercet_tan, x); }
inline Array asin(Array x) { return detail::consume(tercet_asin, x); }
inline Array acos(Array x) { return detail::consume(tercet_acos, x); }
inline Array atan(Array x) { return detail::consume(tercet_atan, x); }
inline Array atan2(Operand x1, Operand x2) { return detail::consume(tercet_atan2, x1, x2); }
inline Array sinh(Array x) { return detail::consume(tercet_sinh, x); }
inline Array cosh(Array x) { return detail::consume(tercet_cosh, x); }
inline Array tanh(Array x) { return detail::consume(tercet_tanh, x); }
inline Array asinh(Array x) { return detail::consume(tercet_asinh, x); }
inline Array acosh(Array x) { return detail::consume(tercet_acosh, x); }
inline Array atanh(Array x) { return detail::consume(tercet_atanh, x); }
inline Array copysign(Operand x1, Operand x2) { return detail::consume(tercet_copysign, x1, x2); }
inline Array nextafter(Operand x1, Operand x2) { return detail::consume(tercet_nextafter, x1, x2); }

// Parts of complex numbers.
inline Array real(Array x) { return detail::consume(tercet_real, x); }
inline Array imag(Array x) { return detail::consume(tercet_imag, x); }
inline Array conj(Array x) { return detail::consume(tercet_conj, x); }

// These give bool. Integers compare exactly, whatever their dtypes.
inline Array equal(Operand x1, Operand x2) { return detail::consume(tercet_equal, x1, x2); }
inline Array not_equal(Operand x1, Operand x2) { return detail::consume(tercet_not_equal, x1, x2); }
inline Array less(Operand x1, Operand x2) { return detail::consume(tercet_less, x1, x2); }
inline Array less_equal(Operand x1, Operand x2) {
  return detail::consume(tercet_less_equal, x1, x2);
}
inline Array greater(Operand x1, Operand x2) { return detail::consume(tercet_greater, x1, x2); }
inline Array greater_equal(Operand x1, Operand x2) {
  return detail::consume(tercet_greater_equal, x1, x2);
}
inline Array isfinite(Array x) { return detail::consume(tercet_isfinite, x); }
inline Array isinf(Array x) { return detail::consume(tercet_isinf, x); }
inline Array isnan(Array x) { return detail::consume(tercet_isnan, x); }
inline Array signbit(Array x) { return detail::consume(tercet_signbit, x); }

// Any number but 0 is true.
inline Array logical_and(Operand x1, Operand x2) {
  return detail::consume(tercet_logical_and, x1, x2);
}
inline Array logical_or(Operand x1, Operand x2) {
  return detail::consume(tercet_logical_or, x1, x2);
}
inline Array logical_xor(Operand x1, Operand x2) {
  return detail::consume(tercet_logical_xor, x1, x2);
}
inline Array logical_not(Array x) { return detail::consume(tercet_logical_not, x); }

// Logic on bits.
inline Array bitwise_and(Operand x1, Operand x2) {
  return detail::consume(tercet_bitwise_and, x1, x2);
}
inline Array bitwise_or(Operand x1, Operand x2) {
  return detail::consume(tercet_bitwise_or, x1, x2);
}
inline Array bitwise_xor(Operand x1, Operand x2) {
  return detail::consume(tercet_bitwise_xor, x1, x2);
}
inline Array bitwise_invert(Array x) { return detail::consume(tercet_bitwise_invert, x); }

// A count that is negative, or past the width, shifts every bit out.
inline Array bitwise_left_shift(Operand x1, Operand x2) {
  return detail::consume(tercet_bitwise_left_shift, x1, x2);
}
inline Array bitwise_right_shift(Operand x1, Operand x2) {
  return detail::consume(tercet_bitwise_right_shift, x1, x2);
}

// x1 where the condition is true, and x2 elsewhere.
inline Array where(Operand condition, Operand x1, Operand x2) {
  return detail::consume(tercet_where, condition, x1, x2);
}

struct ClipOptions {
  std::optional<Operand> min = std::nullopt;
  std::optional<Operand> max = std::nullopt;
};

/// The result has the dtype of x. If the limits cross, max wins.
inline Array clip(Array x, const ClipOptions& limits = {}) {
  const Array released_on_return = std::move(x);
  return detail::make_array(tercet_clip, released_on_return.handle(),
                            limits.min ? limits.min->handle() : nullptr,
                            limits.max ? limits.max->handle() : nullptr);
}

inline Array clip(Array x, Operand min, Operand max) {
  return detail::consume(tercet_clip, x, min, max);
}

}  // namespace tercet
