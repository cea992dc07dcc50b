// A number that is not in an array. It has a kind, and takes its dtype from where it is used.
#pragma once

#include <concepts>
#include <cstdint>
#include <string>

#include "backend/launch.hpp"

namespace tercet::impl {

// Holds every integer of every dtype, and their differences.
__extension__ using Whole = __int128;

// The range of an integer dtype.
constexpr Whole highest_of(DType dtype) {
  return (Whole{1} << (8 * size_of(dtype) - (is(dtype, kSigned) ? 1 : 0))) - 1;
}
constexpr Whole lowest_of(DType dtype) { return is(dtype, kSigned) ? -highest_of(dtype) - 1 : 0; }

class Scalar {
 public:
  template <std::integral Integer>
  Scalar(Integer value)
      : dtype_(std::signed_integral<Integer> ? DType::int64 : DType::uint64),
        bytes_{static_cast<std::uint64_t>(value), 0} {}
  Scalar(bool value) : dtype_(DType::bool_), bytes_{value ? 1U : 0U, 0} {}
  Scalar(double value);
  Scalar(Complex<double> value);

  // For one that int64 or uint64 holds.
  static Scalar of(Whole value) {
    if (value <= highest_of(DType::int64)) return static_cast<std::int64_t>(value);
    return static_cast<std::uint64_t>(value);
  }

  // bool, int64, uint64, float64 or complex128.
  DType dtype() const { return dtype_; }

  // False only for an integer dtype whose range does not hold it.
  bool fits(DType dtype) const;

  // Converts as astype does, but refuses what does not fit, and an imaginary part that would be
  // dropped.
  ElementBytes as(DType dtype) const;

  // For a bool or an integer.
  Whole whole() const;

  // Rounded if need be.
  double real() const;
  double imaginary() const;

  std::string text() const;

 private:
  DType dtype_;
  ElementBytes bytes_;
};

}  // namespace tercet::impl
