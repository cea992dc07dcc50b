// The streams of random numbers, written from their description in the manual.
#pragma once

#include <array>
#include <cstdint>

#include "support/tensor.hpp"

namespace tercet::test::reference {

using Block = std::array<std::uint32_t, 4>;

Block philox(Block counter, std::uint64_t key);

// In [0, 1), as float64. `dtype` decides how many bits are drawn.
Tensor uniform(Index size, DType dtype, std::uint64_t seed);

// Of mean 0 and deviation 1, likewise.
Tensor normal(Index size, DType dtype, std::uint64_t seed);

// Both ends are included.
Tensor integers(Index size, DType dtype, std::uint64_t seed, Number first, Number last);

}  // namespace tercet::test::reference
