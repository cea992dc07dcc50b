// The table of elementwise functions. A row is all that a function needs inside the library: its
// checks, its C entry point and its code on every backend follow from it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/dtype.hpp"

// ROW(name, arity, the kinds of dtype that it takes, rule, formula). The formula gets the operands
// a, b and c, as Values or, if they are complex, as Pairs, and their `dtype`.
// clang-format off
#define TERCET_FUNCTIONS(ROW)                                                              \
  ROW(abs,                 1, kAnyKind,    part,      abs(a))                              \
  ROW(acos,                1, kAnyKind,    floating,  acos(a))                             \
  ROW(acosh,               1, kAnyKind,    floating,  acosh(a))                            \
  ROW(add,                 2, kAnyKind,    same,      a + b)                               \
  ROW(asin,                1, kAnyKind,    floating,  asin(a))                             \
  ROW(asinh,               1, kAnyKind,    floating,  asinh(a))                            \
  ROW(atan,                1, kAnyKind,    floating,  atan(a))                             \
  ROW(atan2,               2, kNotComplex, floating,  atan2(a, b))                         \
  ROW(atanh,               1, kAnyKind,    floating,  atanh(a))                            \
  ROW(bitwise_and,         2, kWhole,      same,      a & b)                               \
  ROW(bitwise_invert,      1, kWhole,      same,      a ^ (dtype == DType::bool_ ? 1 : -1))\
  ROW(bitwise_left_shift,  2, kInteger,    same,      shifted_left(a, b))                  \
  ROW(bitwise_or,          2, kWhole,      same,      a | b)                               \
  ROW(bitwise_right_shift, 2, kInteger,    same,      shifted_right(a, b))                 \
  ROW(bitwise_xor,         2, kWhole,      same,      a ^ b)                               \
  ROW(ceil,                1, kNotComplex, same,      a.is_integer() ? a : ceil(a))        \
  ROW(conj,                1, kAnyKind,    same,      conj(a))                             \
  ROW(copysign,            2, kNotComplex, floating,  copysign(a, b))                      \
  ROW(cos,                 1, kAnyKind,    floating,  cos(a))                              \
  ROW(cosh,                1, kAnyKind,    floating,  cosh(a))                             \
  ROW(divide,              2, kAnyKind,    floating,  a / b)                               \
  ROW(equal,               2, kAnyKind,    truth,     a == b)                              \
  ROW(exp,                 1, kAnyKind,    floating,  exp(a))                              \
  ROW(expm1,               1, kAnyKind,    floating,  expm1(a))                            \
  ROW(floor,               1, kNotComplex, same,      a.is_integer() ? a : floor(a))       \
  ROW(floor_divide,        2, kOrdered,    same,      floor_divide(a, b))                  \
  ROW(greater,             2, kNotComplex, truth,     a > b)                               \
  ROW(greater_equal,       2, kNotComplex, truth,     a >= b)                              \
  ROW(hypot,               2, kNotComplex, floating,  hypot(a, b))                         \
  ROW(imag,                1, kAnyKind,    part,      imag(a))                             \
  ROW(isfinite,            1, kAnyKind,    truth,     isfinite(a))                         \
  ROW(isinf,               1, kAnyKind,    truth,     isinf(a))                            \
  ROW(isnan,               1, kAnyKind,    truth,     isnan(a))                            \
  ROW(less,                2, kNotComplex, truth,     a < b)                               \
  ROW(less_equal,          2, kNotComplex, truth,     a <= b)                              \
  ROW(log,                 1, kAnyKind,    floating,  log(a))                              \
  ROW(log10,               1, kAnyKind,    floating,  log10(a))                            \
  ROW(log1p,               1, kAnyKind,    floating,  log1p(a))                            \
  ROW(log2,                1, kAnyKind,    floating,  log2(a))                             \
  ROW(logaddexp,           2, kNotComplex, floating,  logaddexp(a, b))                     \
  ROW(logical_and,         2, kBoolean,    logical,   a & b)                               \
  ROW(logical_not,         1, kBoolean,    logical,   !a)                                  \
  ROW(logical_or,          2, kBoolean,    logical,   a | b)                               \
  ROW(logical_xor,         2, kBoolean,    logical,   a ^ b)                               \
  ROW(maximum,             2, kNotComplex, same,      maximum(a, b))                       \
  ROW(minimum,             2, kNotComplex, same,      minimum(a, b))                       \
  ROW(multiply,            2, kAnyKind,    same,      a * b)                               \
  ROW(negative,            1, kNumeric,    same,      -a)                                  \
  ROW(nextafter,           2, kNotComplex, floating,  nextafter(a, b, dtype))              \
  ROW(not_equal,           2, kAnyKind,    truth,     a != b)                              \
  ROW(positive,            1, kNumeric,    same,      a)                                   \
  ROW(pow,                 2, kNumeric,    same,      power(a, b))                         \
  ROW(real,                1, kAnyKind,    part,      real(a))                             \
  ROW(reciprocal,          1, kAnyKind,    floating,  a.like(1) / a)                       \
  ROW(remainder,           2, kOrdered,    same,      remainder(a, b))                     \
  ROW(round,               1, kAnyKind,    same,      round(a))                            \
  ROW(sign,                1, kNumeric,    same,      sign(a))                             \
  ROW(signbit,             1, kNotComplex, truth,     signbit(a))                          \
  ROW(sin,                 1, kAnyKind,    floating,  sin(a))                              \
  ROW(sinh,                1, kAnyKind,    floating,  sinh(a))                             \
  ROW(sqrt,                1, kAnyKind,    floating,  sqrt(a))                             \
  ROW(square,              1, kNumeric,    same,      a * a)                               \
  ROW(subtract,            2, kNumeric,    same,      a - b)                               \
  ROW(tan,                 1, kAnyKind,    floating,  tan(a))                              \
  ROW(tanh,                1, kAnyKind,    floating,  tanh(a))                             \
  ROW(trunc,               1, kNotComplex, same,      a.is_integer() ? a : trunc(a))       \
  ROW(where,               3, kAnyKind,    selection, choose(real(a), b, c))
// clang-format on

namespace tercet::impl {

// How dtypes follow from the one to which the operands promote.
enum class Rule : std::uint8_t {
  same,       // The result has it.
  floating,   // The same, but bool and integers first become floats.
  part,       // The result has it, or that of its parts if it is complex.
  truth,      // The result is bool.
  logical,    // Whatever the operands are, they first become bool.
  selection,  // The first operand becomes bool and takes no part in promotion.
};

enum class Function : std::uint8_t {
#define TERCET_ROW(name, ...) name,
  TERCET_FUNCTIONS(TERCET_ROW)
#undef TERCET_ROW
};

struct FunctionInfo {
  int arity;
  Kinds kinds;
  Rule rule;
};

inline constexpr std::array kFunctions{
#define TERCET_ROW(name, arity, kinds, rule, formula) FunctionInfo{arity, kinds, Rule::rule},
    TERCET_FUNCTIONS(TERCET_ROW)
#undef TERCET_ROW
};

constexpr const FunctionInfo& about(Function function) {
  return kFunctions[static_cast<std::size_t>(function)];
}

// `dtype` is the one in which the function is computed.
constexpr DType result_of(Function function, DType dtype) {
  const Rule rule = about(function).rule;
  if (rule == Rule::truth) return DType::bool_;
  return rule == Rule::part ? part_of(dtype) : dtype;
}

}  // namespace tercet::impl
