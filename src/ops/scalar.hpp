// A number that is not in an array. It has a kind, and takes its dtype from where it is used.
#pragma once

#include <concepts>
#include <cstdint>
#include <string>

#include "backend/launch.hpp"

namespace tercet::impl {

class Scalar {
 public:
  template <std::integral Integer>
  Scalar(Integer value)
      : dtype_(std::signed_integral<Integer> ? DType::int64 : DType::uint64),
        bytes_{static_cast<std::uint64_t>(value), 0} {}
  Scalar(bool value) : dtype_(DType::bool_), bytes_{value ? 1U : 0U, 0} {}
  Scalar(double value);
  Scalar(Complex<double> value);

  // bool, int64, uint64, float64 or complex128.
  DType dtype() const { return dtype_; }

  // False only for an integer dtype whose range does not hold it.
  bool fits(DType dtype) const;

  // Converts as astype does, but refuses what does not fit, and an imaginary part that would be
  // dropped.
  ElementBytes as(DType dtype) const;

  // Rounded if need be.
  double real() const;
  double imaginary() const;

  std::string text() const;

 private:
  DType dtype_;
  ElementBytes bytes_;
};

}  // namespace tercet::impl
