// C++'s operators on arrays, with an array or a scalar on either side. All are elementwise. `/` is
// true division and `%` takes the sign of the divisor, as in Python.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <string>
#include <type_traits>
#include <utility>

#include "tercet/elementwise.hpp"
#include "tercet/interop.hpp"
#include "tercet/promotion.hpp"

namespace tercet {
namespace detail {

template <class A, class B>
concept Operands =
    std::convertible_to<A, Operand> && std::convertible_to<B, Operand> &&
    (std::same_as<std::remove_cvref_t<A>, Array> || std::same_as<std::remove_cvref_t<B>, Array>);

inline bool are_of_one_kind(DType a, DType b) {
  using enum DTypeKind;
  const std::array kinds{signed_integer, unsigned_integer, real_floating, complex_floating};
  return std::ranges::all_of(kinds,
                             [&](DTypeKind kind) { return isdtype(a, kind) == isdtype(b, kind); });
}

inline Array& update(const char* name, Array& x, Array result) {
  if (result.dtype() != x.dtype()) {
    if (!are_of_one_kind(result.dtype(), x.dtype())) {
      throw Error(ErrorKind::type,
                  std::string(name) + ": the result is " + std::string(dtype_name(result.dtype())) +
                      ", but the array holds " + std::string(dtype_name(x.dtype())));
    }
    result = astype(std::move(result), x.dtype());
  }
  if (result.shape() != x.shape()) {
    throw Error(ErrorKind::value,
                std::string(name) + ": the right side does not broadcast to the array's shape");
  }
  if (!is_external(x)) return x = std::move(result);
  copy_into(x, result);
  return x;
}

}  // namespace detail

inline Array operator+(Array x) { return positive(std::move(x)); }
inline Array operator-(Array x) { return negative(std::move(x)); }
inline Array operator~(Array x) { return bitwise_invert(std::move(x)); }
inline Array operator!(Array x) { return logical_not(std::move(x)); }

#define TERCET_OPERATOR(symbol, function)                    \
  template <class A, class B>                                \
    requires detail::Operands<A, B>                          \
  Array operator symbol(A&& a, B&& b) {                      \
    return function(std::forward<A>(a), std::forward<B>(b)); \
  }

// The assigning form keeps the array's shape and dtype, or throws. As in NumPy, it narrows a
// result only within its kind: float64 to float32, but not to an integer.
#define TERCET_ARITHMETIC(symbol, function)                                          \
  TERCET_OPERATOR(symbol, function)                                                  \
  inline Array& operator symbol##=(Array & x, Operand other) {                       \
    return detail::update("operator" #symbol "=", x, function(x, std::move(other))); \
  }

TERCET_ARITHMETIC(+, add)
TERCET_ARITHMETIC(-, subtract)
TERCET_ARITHMETIC(*, multiply)
TERCET_ARITHMETIC(/, divide)
TERCET_ARITHMETIC(%, remainder)
TERCET_ARITHMETIC(&, bitwise_and)
TERCET_ARITHMETIC(|, bitwise_or)
TERCET_ARITHMETIC(^, bitwise_xor)
TERCET_ARITHMETIC(<<, bitwise_left_shift)
TERCET_ARITHMETIC(>>, bitwise_right_shift)

TERCET_OPERATOR(==, equal)
TERCET_OPERATOR(!=, not_equal)
TERCET_OPERATOR(<, less)
TERCET_OPERATOR(<=, less_equal)
TERCET_OPERATOR(>, greater)
TERCET_OPERATOR(>=, greater_equal)
TERCET_OPERATOR(&&, logical_and)
TERCET_OPERATOR(||, logical_or)

#undef TERCET_ARITHMETIC
#undef TERCET_OPERATOR

}  // namespace tercet
