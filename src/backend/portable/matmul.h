// Where the matrices of a batch lie.
#pragma once

#include "backend/portable/divider.h"

TERCET_NAMESPACE_BEGIN

enum { kBatchMaxRank = 8 };

// One distance in each array of c = a b, in elements.
TERCET_STRUCT(ProductOffsets) { int64_t a, b, c; };

// Axis 0 is the fastest here.
TERCET_STRUCT(ProductBatch) {
  Divider extents[kBatchMaxRank];
  ProductOffsets strides[kBatchMaxRank];
  int64_t count;
  int64_t rank;
};

TERCET_FUNCTION ProductOffsets advanced(ProductOffsets from, ProductOffsets strides,
                                        int64_t steps) {
  const ProductOffsets to = {from.a + steps * strides.a, from.b + steps * strides.b,
                             from.c + steps * strides.c};
  return to;
}

TERCET_FUNCTION ProductOffsets batch_offsets(const ProductBatch* batch, int64_t index) {
  ProductOffsets offsets = {0, 0, 0};
  TERCET_UNROLL
  for (int axis = 0; axis < kBatchMaxRank; ++axis) {
    if (axis >= batch->rank) break;
    const Division split = divide(index, batch->extents[axis]);
    offsets = advanced(offsets, batch->strides[axis], split.remainder);
    index = split.quotient;
  }
  return offsets;
}

TERCET_NAMESPACE_END
