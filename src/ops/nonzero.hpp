// Where an array's elements are not zero, in row-major order and as int64. Both wait for the device
// once, to learn how many there are.
#pragma once

#include <vector>

#include "core/array.hpp"

namespace tercet::impl {

// Positions in the flattened array.
Array flat_nonzero(const Array& x);

// The coordinates on each axis.
std::vector<Array> nonzero(const Array& x);

}  // namespace tercet::impl
