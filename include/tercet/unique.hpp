// The distinct values of an array, as an ascending vector. Each NaN is distinct, and the zeros are
// one value. Complex numbers go by real part and then by imaginary part. Indices and counts are
// int64. Each function waits for the device, to learn how many values there are.
#pragma once

#include "tercet/array.hpp"
#include "tercet/c/unique.h"

namespace tercet {

struct UniqueAllResult {
  Array values;
  Array indices;          ///< Where each value first is in the flattened x.
  Array inverse_indices;  ///< Where each element of x is among the values, in the shape of x.
  Array counts;
};

struct UniqueCountsResult {
  Array values;
  Array counts;
};

struct UniqueInverseResult {
  Array values;
  Array inverse_indices;
};

inline Array unique_values(const Array& x) {
  return detail::make_array(tercet_unique_values, x.handle());
}

inline UniqueCountsResult unique_counts(const Array& x) {
  return detail::make_arrays<UniqueCountsResult>(tercet_unique_counts, x.handle());
}

inline UniqueInverseResult unique_inverse(const Array& x) {
  return detail::make_arrays<UniqueInverseResult>(tercet_unique_inverse, x.handle());
}

inline UniqueAllResult unique_all(const Array& x) {
  tercet_array *values = nullptr, *indices = nullptr, *inverse_indices = nullptr, *counts = nullptr;
  detail::check(tercet_unique_all(x.handle(), &values, &indices, &inverse_indices, &counts));
  return {Array(values), Array(indices), Array(inverse_indices), Array(counts)};
}

}  // namespace tercet
