// Other ways to see a matrix product: as dot products, or as calls of a BLAS.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <optional>

#include "backend/matmul.hpp"
#include "backend/portable/matmul.h"

namespace tercet::impl {

static_assert(kBatchMaxRank == kMaxRank);

// Products that wrap have the same bits with or without a sign.
constexpr DType without_sign(DType dtype) {
  switch (dtype) {
    case DType::int8: return DType::uint8;
    case DType::int16: return DType::uint16;
    case DType::int32: return DType::uint32;
    case DType::int64: return DType::uint64;
    default: return dtype;
  }
}

// The dtype in which products of this one are summed.
constexpr DType product_sum_dtype(DType dtype) {
  if (size_of(dtype) >= 4) return without_sign(dtype);
  return is(dtype, kInteger) ? DType::uint32 : DType::float32;
}

struct BatchAxis {
  std::int64_t extent = 1;
  ProductOffsets strides = {};
};

inline BatchAxis batch_axis(const MatrixProduct& product, int axis) {
  return {product.batch()[axis],
          {product.a.corners.strides[axis], product.b.corners.strides[axis],
           product.c.corners.strides[axis]}};
}

// How far a step moves in the factor in which it moves more.
inline std::int64_t longer_stride(const ProductOffsets& strides) {
  return std::max(std::abs(strides.a), std::abs(strides.b));
}

inline ProductOffsets depth_strides(const MatrixProduct& product) {
  return {product.a.column_stride, product.b.row_stride, 0};
}

// Moves from the corners of three matrices to one row of a, one column of b, and their element of
// c.
inline ProductOffsets element_offsets(const MatrixProduct& product, ProductOffsets corners,
                                      std::int64_t row, std::int64_t column) {
  corners = advanced(corners, {product.a.row_stride, 0, product.c.row_stride}, row);
  return advanced(corners, {0, product.b.column_stride, product.c.column_stride}, column);
}

// Takes an axis out of the batch, for the caller to walk along.
inline BatchAxis take_axis(MatrixProduct& product, int axis) {
  const BatchAxis taken = batch_axis(product, axis);
  for (View* corners : {&product.a.corners, &product.b.corners, &product.c.corners}) {
    corners->shape = corners->shape.without(axis);
    corners->strides = corners->strides.without(axis);
  }
  return taken;
}

inline BatchAxis take_longest_axis(MatrixProduct& product) {
  const Dims& batch = product.batch();
  if (batch.rank() == 0) return {};
  return take_axis(product, static_cast<int>(std::ranges::max_element(batch) - batch.begin()));
}

// The same work as a larger batch of 1x1 results. It has no more axes than the array behind c.
inline MatrixProduct as_dot_products(MatrixProduct product) {
  const auto append = [&](std::int64_t extent, const ProductOffsets& strides) {
    if (extent == 1) return;
    for (Matrices* each : {&product.a, &product.b, &product.c}) {
      each->corners.shape.push_back(extent);
    }
    product.a.corners.strides.push_back(strides.a);
    product.b.corners.strides.push_back(strides.b);
    product.c.corners.strides.push_back(strides.c);
  };
  append(product.rows, {product.a.row_stride, 0, product.c.row_stride});
  append(product.columns, {0, product.b.column_stride, product.c.column_stride});
  product.rows = product.columns = 1;
  return product;
}

inline ProductBatch batch_of(const MatrixProduct& product) {
  ProductBatch batch{};
  batch.count = product.batch().product();
  batch.rank = product.batch().rank();
  for (int axis = 0; axis < batch.rank; ++axis) {
    const BatchAxis given = batch_axis(product, -1 - axis);
    batch.extents[axis] = divider_of(given.extent);
    batch.strides[axis] = given.strides;
  }
  return batch;
}

// The layouts in a call of a row-major BLAS.
struct Gemm {
  BlasLayout a, b;
  std::int64_t c_pitch;
};

constexpr bool is_blas_dtype(DType dtype) { return is(dtype, kFloating) && size_of(dtype) >= 4; }

inline constexpr std::int64_t kLargestBlasInteger = std::numeric_limits<std::int32_t>::max();

// Empty if the strides or the sizes do not suit a BLAS.
inline std::optional<Gemm> as_gemm(const MatrixProduct& product) {
  const auto layout = [](const Matrices& matrices, std::int64_t rows, std::int64_t columns) {
    return blas_layout(rows, columns, matrices.row_stride, matrices.column_stride);
  };
  const auto a = layout(product.a, product.rows, product.depth);
  const auto b = layout(product.b, product.depth, product.columns);
  const auto c = layout(product.c, product.rows, product.columns);
  if (!a || !b || !c || c->is_transposed) return std::nullopt;
  if (std::max({product.rows, product.columns, product.depth, a->pitch, b->pitch, c->pitch}) >
      kLargestBlasInteger) {
    return std::nullopt;
  }
  return Gemm{*a, *b, c->pitch};
}

}  // namespace tercet::impl
