// What reductions and scans share.
#pragma once

#include <optional>

#include "core/array.hpp"

namespace tercet::impl {

// An array made dense by putting its axes in the order of its memory, or else by a copy.
class MemoryOrder {
 public:
  explicit MemoryOrder(const Array& x);

  const Array& array() const { return array_; }

  // Where one of x's axes went.
  int position_of(int axis) const { return static_cast<int>(positions_[axis]); }

  // Gives an array of the same rank x's order of axes.
  Array restore(const Array& result) const;

 private:
  Dims positions_;
  Array array_;
};

// A dense array as [outer, length, inner], where the length spans the axes from `begin` to `end`.
Array as_runs(const Array& x, int begin, int end);

// The dtype of a sum or product: the one asked for, or else x's with integers widened to 64 bits.
DType accumulated_dtype(DType element, std::optional<DType> dtype);

// The array whose terms give a sum or product of this dtype. Kernels convert most elements as they
// read them, so it is seldom other than x. Its elements are complex only if x's are.
Array terms_for(const Array& x, DType dtype, bool is_product);

// What kernels compute on the way to that dtype: real terms stay real until the end.
DType computed_dtype(const Array& terms, DType dtype);

}  // namespace tercet::impl
