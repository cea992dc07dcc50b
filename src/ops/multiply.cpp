#include "ops/multiply.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "backend/matmul.hpp"
#include "core/call.hpp"
#include "ops/copy.hpp"

namespace tercet::impl {
namespace {

std::int64_t value_at(const Dims& values, std::optional<int> axis, std::int64_t otherwise) {
  return axis ? values[*axis] : otherwise;
}

std::int64_t rows_of(const MatrixBatch& x) { return value_at(x.array.shape(), x.row_axis, 1); }
std::int64_t columns_of(const MatrixBatch& x) {
  return value_at(x.array.shape(), x.column_axis, 1);
}

Dims batch_part(const MatrixBatch& x, const Dims& values) {
  Dims part;
  for (int axis = -values.rank(); axis < 0; ++axis) {
    if (axis != x.row_axis && axis != x.column_axis) part.push_back(values[axis]);
  }
  return part;
}

bool suits_blas(const MatrixBatch& x) {
  const Dims& strides = x.array.layout().strides;
  return std::ranges::all_of(strides, [](std::int64_t stride) { return stride >= 0; }) &&
         blas_layout(rows_of(x), columns_of(x), value_at(strides, x.row_axis, 0),
                     value_at(strides, x.column_axis, 0));
}

// Converts a factor to the dtype, and copies one that a BLAS should take but could not. A batch
// that is broadcast stays so.
MatrixBatch prepared(MatrixBatch x, DType dtype, bool is_for_blas) {
  if (x.array.dtype() == dtype && (!is_for_blas || suits_blas(x))) return x;
  Layout distinct = x.array.layout();
  for (int axis = -x.array.rank(); axis < 0; ++axis) {
    const bool is_batch = axis != x.row_axis && axis != x.column_axis;
    if (is_batch && distinct.strides[axis] == 0) distinct.shape[axis] = 1;
  }
  const Array copy = dense(x.array.with_layout(distinct), dtype);
  x.array = copy.with_layout(copy.layout().broadcast(x.array.shape()));
  return x;
}

Matrices matrices_of(const MatrixBatch& x, View view, const Dims& batch) {
  const std::int64_t row_stride = value_at(view.strides, x.row_axis, 0);
  const std::int64_t column_stride = value_at(view.strides, x.column_axis, 0);
  view.strides = Layout{x.batch_shape(), batch_part(x, view.strides)}.broadcast(batch).strides;
  view.shape = batch;
  return {view, row_stride, column_stride};
}

std::array<Matrices*, 3> all_of(MatrixProduct& product) {
  return {&product.a, &product.b, &product.c};
}

void drop_axis(MatrixProduct& product, int axis) {
  for (Matrices* matrices : all_of(product)) {
    View& corners = matrices->corners;
    corners.shape = corners.shape.without(axis);
    corners.strides = corners.strides.without(axis);
  }
}

// Gives the batch the fewest axes that visit the same matrices.
void merge_batch_axes(MatrixProduct& product) {
  for (int axis = product.batch().rank() - 1; axis >= 0; --axis) {
    const std::int64_t extent = product.batch()[axis];
    const int next = axis + 1;
    const auto continues_next = [&](const Matrices* matrices) {
      const View& corners = matrices->corners;
      return corners.strides[axis] == corners.strides[next] * corners.shape[next];
    };
    if (extent > 1) {
      if (next == product.batch().rank()) continue;
      if (!std::ranges::all_of(all_of(product), continues_next)) continue;
      for (Matrices* matrices : all_of(product)) matrices->corners.shape[next] *= extent;
    }
    drop_axis(product, axis);
  }
}

// Matrices of a that meet the same b are one taller matrix, if their rows are evenly spaced.
void stack_rows(MatrixProduct& product) {
  Matrices &a = product.a, &b = product.b, &c = product.c;
  for (int axis = product.batch().rank() - 1; axis >= 0; --axis) {
    if (b.corners.strides[axis] != 0) continue;
    if (product.rows == 1) {
      a.row_stride = a.corners.strides[axis];
      c.row_stride = c.corners.strides[axis];
    }
    if (a.corners.strides[axis] == product.rows * a.row_stride &&
        c.corners.strides[axis] == product.rows * c.row_stride) {
      product.rows *= product.batch()[axis];
      drop_axis(product, axis);
    }
  }
}

// The transpose of a b is that of b times that of a.
void transpose(MatrixProduct& product) {
  std::swap(product.a, product.b);
  std::swap(product.rows, product.columns);
  for (Matrices* matrices : all_of(product)) {
    std::swap(matrices->row_stride, matrices->column_stride);
  }
}

// Makes the matrices as large and as few as strides allow, with dense rows in c if it has any.
void simplify(MatrixProduct& product) {
  merge_batch_axes(product);
  if (product.conjugates) return;
  stack_rows(product);
  transpose(product);
  stack_rows(product);
  if (product.columns == 1 || product.c.column_stride != 1) transpose(product);
}

}  // namespace

Dims MatrixBatch::batch_shape() const { return batch_part(*this, array.shape()); }

void multiply_into(const MatrixBatch& c, const MatrixBatch& a, const MatrixBatch& b,
                   MultiplyOptions options) {
  const DType dtype = c.array.dtype();
  const bool is_for_blas = is(dtype, kFloating) && rows_of(c) > 1 && columns_of(c) > 1;
  const MatrixBatch left = prepared(a, dtype, is_for_blas), right = prepared(b, dtype, is_for_blas);
  const Dims batch = c.batch_shape();
  Call call(c.array.device());
  MatrixProduct product{.a = matrices_of(left, call.read(left.array), batch),
                        .b = matrices_of(right, call.read(right.array), batch),
                        .c = matrices_of(c, call.write(c.array), batch),
                        .rows = rows_of(c),
                        .columns = columns_of(c),
                        .depth = columns_of(a),
                        .conjugates = options.conjugates,
                        .adds = options.adds};
  simplify(product);
  call.kernels().matmul.multiply(call, product);
}

}  // namespace tercet::impl
