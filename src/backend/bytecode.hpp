// What an elementwise expression has become when a backend gets it: straight-line code for one
// element. GPUs compile it and the CPU interprets it, all from the two tables below.
//
// Arithmetic is done on 32-bit and 64-bit real numbers and integers only. Narrower values are
// converted around it, and complex ones taken apart.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "backend/launch.hpp"

// Instructions whose result is the same everywhere: ROW(name, arity, kinds, result, code). The code
// is C++, CUDA and OpenCL C at once. T is the type of a and b, and W one as wide in which overflow
// wraps. A Truth is 0 or 1, in the signed integer as wide as T; c is one.
// clang-format off
#define TERCET_EXACT_INSTRUCTIONS(ROW)                                          \
  ROW(add,         2, kOrdered, T,     (T)((W)a + (W)b))                        \
  ROW(subtract,    2, kOrdered, T,     (T)((W)a - (W)b))                        \
  ROW(multiply,    2, kOrdered, T,     (T)((W)a * (W)b))                        \
  ROW(divide,      2, kOrdered, T,     a / b)                                   \
  ROW(negate,      1, kOrdered, T,     (T)(-(W)a))                              \
  ROW(maximum,     2, kOrdered, T,     ((a > b) | (a != a)) ? a : b)            \
  ROW(minimum,     2, kOrdered, T,     ((a < b) | (a != a)) ? a : b)            \
  ROW(equal,       2, kOrdered, Truth, a == b)                                  \
  ROW(not_equal,   2, kOrdered, Truth, a != b)                                  \
  ROW(less,        2, kOrdered, Truth, a < b)                                   \
  ROW(less_equal,  2, kOrdered, Truth, a <= b)                                  \
  ROW(either,      3, kOrdered, T,     c != 0 ? a : b)                          \
  ROW(bit_and,     2, kInteger, T,     a & b)                                   \
  ROW(bit_or,      2, kInteger, T,     a | b)                                   \
  ROW(bit_xor,     2, kInteger, T,     a ^ b)                                   \
  ROW(shift_left,  2, kInteger, T,     (T)((W)a << b))                          \
  ROW(shift_right, 2, kInteger, T,     a >> b)                                  \
  ROW(raise,       2, kInteger, T,     (T)wrapping_power((W)a, (W)b))           \
  ROW(fabs,        1, kReal,    T,     fabs(a))                                 \
  ROW(copysign,    2, kReal,    T,     copysign(a, b))                          \
  ROW(floor,       1, kReal,    T,     floor(a))                                \
  ROW(ceil,        1, kReal,    T,     ceil(a))                                 \
  ROW(trunc,       1, kReal,    T,     trunc(a))                                \
  ROW(rint,        1, kReal,    T,     rint(a))                                 \
  ROW(sqrt,        1, kReal,    T,     sqrt(a))

// Functions of C's math library, which each backend has its own version of: ROW(name, arity).
#define TERCET_LIBRARY_INSTRUCTIONS(ROW)                                        \
  ROW(exp, 1)   ROW(expm1, 1) ROW(log, 1)   ROW(log1p, 1) ROW(log2, 1)  ROW(log10, 1) \
  ROW(sin, 1)   ROW(cos, 1)   ROW(tan, 1)   ROW(asin, 1)  ROW(acos, 1)  ROW(atan, 1)  \
  ROW(sinh, 1)  ROW(cosh, 1)  ROW(tanh, 1)  ROW(asinh, 1) ROW(acosh, 1) ROW(atanh, 1) \
  ROW(atan2, 2) ROW(hypot, 2) ROW(pow, 2)   ROW(fmod, 2)
// clang-format on

namespace tercet::impl {

enum class Opcode : std::uint8_t {
  input,     // The immediate says which.
  constant,  // The same. Its value comes with each launch.
  literal,   // The immediate holds its bits.
  position,  // The element's place in row-major order, as int64.
  convert,   // By the rules of astype, between dtypes that are not complex.
  bit_cast,
  real_part,
  imaginary_part,
  make_complex,
#define TERCET_ROW(name, ...) name,
  TERCET_EXACT_INSTRUCTIONS(TERCET_ROW) TERCET_LIBRARY_INSTRUCTIONS(TERCET_ROW)
#undef TERCET_ROW
};

constexpr bool is_from_library(Opcode opcode) { return opcode >= Opcode::exp; }

inline constexpr int kNoOperand = -1;

struct Instruction {
  Opcode opcode;
  DType dtype;                                                      // Of the result.
  std::array<int, 3> operands{kNoOperand, kNoOperand, kNoOperand};  // Earlier instructions.
  std::uint64_t immediate = 0;

  bool operator==(const Instruction&) const = default;
};

struct Bytecode {
  std::string key;  // The same only for the same code. No shape or scalar value is in it.
  std::vector<Instruction> instructions;
  std::vector<int> results;  // The instruction that gives each output.
};

constexpr DType integer_of_size(std::int64_t size, bool is_signed) {
  const int first = static_cast<int>(is_signed ? DType::int8 : DType::uint8);
  return static_cast<DType>(first + (size >= 2) + (size >= 4) + (size >= 8));
}

constexpr DType truth_for(DType dtype) { return integer_of_size(size_of(dtype), true); }

}  // namespace tercet::impl
