// The step that every product ends in, conv2d included.
#pragma once

#include <optional>

#include "core/array.hpp"

namespace tercet::impl {

// An array as a batch of matrices. Two of its axes, counted from the end, are the rows and the
// columns, and the rest are the batch. Without an axis there is one row or one column.
struct MatrixBatch {
  Array array;
  std::optional<int> row_axis = -2, column_axis = -1;

  Dims batch_shape() const;
};

struct MultiplyOptions {
  bool conjugates = false;  // As in MatrixProduct.
  bool adds = false;
};

// Writes a b into the memory of c. The batches of a and b broadcast to that of c, and their dtypes
// convert to its. None of the three is empty.
void multiply_into(const MatrixBatch& c, const MatrixBatch& a, const MatrixBatch& b,
                   MultiplyOptions options = {});

}  // namespace tercet::impl
