// The distinct values of an array, ascending. Each NaN is distinct, and the zeros are one value.
#pragma once

#include <utility>

#include "core/array.hpp"

namespace tercet::impl {

struct Unique {
  Array values;
  Array indices;          // Where each value first is in the flattened array.
  Array inverse_indices;  // Where each element is among the values, in the array's shape.
  Array counts;
};

// Each waits for the device once, to learn how many values there are.
Array unique_values(const Array& x);
std::pair<Array, Array> unique_counts(const Array& x);
std::pair<Array, Array> unique_inverse(const Array& x);
Unique unique_all(const Array& x);

}  // namespace tercet::impl
