#pragma once

#include <optional>

#include "support/tensor.hpp"

namespace tercet::test::reference {

struct Sorted {
  Tensor values, indices;
};

// Stable, with NaN as the greatest value. Keeps the first `kept` along the axis, or all.
Sorted sort(const Tensor& x, Index axis, bool descending, std::optional<Index> kept = {});

// For each value, how many elements of x are less than it, or also equal to it.
Tensor count_before(const Tensor& x, const Tensor& values, bool counts_equals);

struct Unique {
  Tensor values, indices, inverse_indices, counts;
};

Unique unique(const Tensor& x);

}  // namespace tercet::test::reference
