// Numbers that are not in arrays.
#pragma once

#include <complex>
#include <concepts>
#include <cstdint>
#include <limits>
#include <numbers>
#include <utility>

#include "tercet/array.hpp"

namespace tercet {

inline constexpr double e = std::numbers::e;
inline constexpr double pi = std::numbers::pi;
inline constexpr double inf = std::numeric_limits<double>::infinity();
inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();

/// A bool, an integer, a real or a complex number. Only that kind counts: 2.0f and 2.0 are the
/// same.
class Scalar {
 public:
  template <Element T>
  constexpr Scalar(T value) {
    if constexpr (std::integral<T>) {
      const bool is_huge = value > 0 && static_cast<std::int64_t>(value) < 0;
      const tercet_dtype whole = is_huge ? TERCET_UINT64 : TERCET_INT64;
      raw_.dtype = std::same_as<T, bool> ? TERCET_BOOL : whole;
      raw_.integer = static_cast<std::int64_t>(value);
    } else {
      raw_.dtype = std::floating_point<T> ? TERCET_FLOAT64 : TERCET_COMPLEX128;
      raw_.real = std::real(value);
      raw_.imaginary = std::imag(value);
    }
  }

  constexpr tercet_scalar raw() const { return raw_; }

 private:
  tercet_scalar raw_{};
};

/// What elementwise functions and assignment take: an array, or a scalar, which goes to the device
/// of the arrays beside it and, if it can, takes their dtype.
class Operand {
 public:
  Operand(Array array) : array_(std::move(array)) {}
  Operand(Scalar scalar) : array_(detail::make_array(tercet_wrap_scalar, scalar.raw())) {}

  template <Element T>
  Operand(T value) : Operand(Scalar(value)) {}

  tercet_array* handle() const noexcept { return array_.handle(); }

 private:
  Array array_;
};

}  // namespace tercet
