#pragma once

#include <algorithm>
#include <cmath>

#include "base/dtype.hpp"

namespace tercet::impl {

struct FloatFormat {
  int fraction_bits, greatest_exponent;

  double epsilon() const { return std::ldexp(1, -fraction_bits); }
  double greatest() const { return std::ldexp(2 - epsilon(), greatest_exponent); }
  double smallest_normal() const { return std::ldexp(1, 1 - greatest_exponent); }

  // The numbers of this format around the value lie this power of two apart.
  int spacing_exponent(double value) const {
    return std::max(std::ilogb(value), 1 - greatest_exponent) - fraction_bits;
  }

  // The least number of this format that is not less than the value.
  double round_up(double value) const {
    const int exponent = spacing_exponent(value);
    return std::ldexp(std::ceil(std::ldexp(value, -exponent)), exponent);
  }
};

// For a real dtype.
constexpr FloatFormat float_format(DType dtype) {
  switch (dtype) {
    case DType::float16: return {10, 15};
    case DType::bfloat16: return {7, 127};
    case DType::float32: return {23, 127};
    default: return {52, 1023};
  }
}

}  // namespace tercet::impl
