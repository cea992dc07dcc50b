// Test data that is the same on every run and with every standard library.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "support/tensor.hpp"

namespace tercet::test {

class Random {
 public:
  explicit Random(std::uint64_t seed = 0) : state_(seed) {}

  // Both ends are included.
  Index integer(Index low, Index high);
  double real(double low, double high);
  bool one_in(Index chances) { return integer(1, chances) == 1; }
  Index pick(std::initializer_list<Index> choices);

  // A width that is as likely to be short of one vector as to fill many, with any tail.
  Index width();

  Tensor uniform(const Shape& shape, DType dtype, double low = -1, double high = 1);

  // 0..255 for uint8, else -1..1.
  Tensor pixels(const Shape& shape, DType dtype);

  // Any bit pattern of the dtype, so NaNs and subnormals too.
  Tensor bits(const Shape& shape, DType dtype);

  Tensor choices(const Shape& shape, DType dtype, const std::vector<Number>& values);

 private:
  std::uint64_t next();

  std::uint64_t state_;
};

// The greatest magnitude in Random::pixels.
inline double pixel_amplitude(DType dtype) { return dtype == uint8 ? 255 : 1; }

}  // namespace tercet::test
