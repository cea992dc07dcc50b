#pragma once

#include <cstdint>
#include <optional>

#include "backend/launch.hpp"
#include "backend/portable/window.h"

namespace tercet::impl {

// A batch of matrices, with any strides.
struct Matrices {
  View corners;  // Shows the first element of each, so it has the shape of the batch.
  std::int64_t row_stride, column_stride;
};

// c = a b for each matrix of a batch. All three have one numeric dtype.
struct MatrixProduct {
  Matrices a, b, c;
  std::int64_t rows, columns, depth;  // a is rows x depth, and b is depth x columns.
  bool conjugates = false;            // Takes the conjugate of a. Only where c is 1x1.
  bool adds = false;                  // c += a b, rounded once.

  DType dtype() const { return c.corners.dtype; }
  const Dims& batch() const { return c.corners.shape; }
};

// How a row-major BLAS sees a matrix.
struct BlasLayout {
  bool is_transposed;
  std::int64_t pitch;
};

// Empty unless the rows or the columns are dense, in order, and do not overlap.
constexpr std::optional<BlasLayout> blas_layout(std::int64_t rows, std::int64_t columns,
                                                std::int64_t row_stride,
                                                std::int64_t column_stride) {
  if ((columns == 1 || column_stride == 1) && (rows == 1 || row_stride >= columns)) {
    return BlasLayout{false, rows == 1 ? columns : row_stride};
  }
  if ((rows == 1 || row_stride == 1) && column_stride >= rows) {
    return BlasLayout{true, column_stride};
  }
  return std::nullopt;
}

// With at most this many filters in a group, a pixel is used too seldom for tiles to pay.
inline constexpr std::int64_t kFewFilters = 4;

struct ConvLayer {
  DType dtype;
  std::int64_t images, groups, group_channels, group_filters;
  Tiling tiling;
};

// The images are [N, C, H, W], the weights [O, C / groups, kh, kw] and the bias [O], or without
// memory.
struct ConvViews {
  View images, weights, bias, result;
};

struct MatmulKernels : Interface {
  virtual ~MatmulKernels() = default;

  // Integers wrap, and the 16-bit floats are summed in float32.
  virtual void multiply(Launch& launch, const MatrixProduct& product) const = 0;

  // Whether convolve takes this layer, which has more than a few filters. It takes all others.
  virtual bool takes_many_filters(Launch& launch, const ConvLayer& layer) const = 0;

  // conv2d without unfolding. The padding is zeros that are multiplied like any pixel.
  virtual void convolve(Launch& launch, const ConvViews& views, const ConvLayer& layer) const = 0;
};

}  // namespace tercet::impl
