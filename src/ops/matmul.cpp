#include "ops/matmul.hpp"

#include <algorithm>
#include <optional>

#include "core/fail.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/multiply.hpp"
#include "ops/promotion.hpp"
#include "ops/shape.hpp"

namespace tercet::impl {
namespace {

// Returns the dtype of the result.
DType check_operands(const Array& x1, const Array& x2) {
  check_same_device("x2", x2, "x1", x1);
  check_kinds("x1", x1.dtype(), kNumeric);
  check_kinds("x2", x2.dtype(), kNumeric);
  return promote(x1.dtype(), x2.dtype());
}

void check_not_scalars(const Array& x1, const Array& x2) {
  if (x1.rank() > 0 && x2.rank() > 0) return;
  fail(Fault::value, "{} must have at least 1 dimension, not 0", x1.rank() == 0 ? "x1" : "x2");
}

// The axes are not negative.
void check_summed_axes(const Array& x1, int x1_axis, const Array& x2, int x2_axis) {
  if (x1.shape()[x1_axis] == x2.shape()[x2_axis]) return;
  fail(Fault::value,
       "axis {} of x1 ({}) and axis {} of x2 ({}) are summed together and must be equally long, "
       "but have {} and {} elements",
       x1_axis, x1.shape(), x2_axis, x2.shape(), x1.shape()[x1_axis], x2.shape()[x2_axis]);
}

Dims broadcast_batches(const MatrixBatch& x1, const MatrixBatch& x2) try {
  return broadcast_shapes(x1.batch_shape(), x2.batch_shape());
} catch (const Error&) {
  fail(Fault::value, "the batches of x1 ({}) and x2 ({}) must broadcast, but are {} and {}",
       x1.array.shape(), x2.array.shape(), x1.batch_shape(), x2.batch_shape());
}

// An empty factor leaves nothing to compute: the result is empty too, or made of empty sums.
bool has_no_terms(const Array& x1, const Array& x2) { return x1.is_empty() || x2.is_empty(); }

// The axes that tensordot sums over, in the given order, and the others.
struct Contraction {
  Dims summed, kept;
};

Contraction contraction_of(const Array& x, const Dims& axes) {
  const AxisSet is_summed = checked_axes(axes, x.rank());
  Contraction contraction;
  for (const std::int64_t axis : axes) contraction.summed.push_back(checked_axis(axis, x.rank()));
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (!is_summed[axis]) contraction.kept.push_back(axis);
  }
  return contraction;
}

// [kept, summed], which is a view if strides allow.
Array as_matrix(const Array& x, const Contraction& contraction) {
  Dims order = contraction.kept;
  std::int64_t depth = 1;
  for (const std::int64_t axis : contraction.summed) {
    order.push_back(axis);
    depth *= x.shape()[static_cast<int>(axis)];
  }
  return reshape(permute_dims(x, order), {-1, depth});
}

}  // namespace

Array matmul(const Array& x1, const Array& x2) {
  const DType dtype = check_operands(x1, x2);
  check_not_scalars(x1, x2);
  const bool has_rows = x1.rank() > 1, has_columns = x2.rank() > 1;
  check_summed_axes(x1, x1.rank() - 1, x2, x2.rank() - (has_columns ? 2 : 1));
  const MatrixBatch a = has_rows ? MatrixBatch{x1} : MatrixBatch{x1, std::nullopt, -1};
  const MatrixBatch b = has_columns ? MatrixBatch{x2} : MatrixBatch{x2, -1, std::nullopt};

  Dims shape = broadcast_batches(a, b);
  if (has_rows) shape.push_back(x1.shape()[-2]);
  if (has_columns) shape.push_back(x2.shape()[-1]);
  if (has_no_terms(x1, x2)) return zeros(shape, dtype, x1.device());
  MatrixBatch c{Array(shape, dtype, x1.device()), std::nullopt, std::nullopt};
  if (has_rows) c.row_axis = has_columns ? -2 : -1;
  if (has_columns) c.column_axis = -1;
  multiply_into(c, a, b);
  return c.array;
}

Array vecdot(const Array& x1, const Array& x2, std::int64_t axis) {
  const DType dtype = check_operands(x1, x2);
  check_not_scalars(x1, x2);
  // An axis that counts from the front has two meanings if the ranks differ.
  const int rank = std::min(x1.rank(), x2.rank());
  const int last = x1.rank() == x2.rank() ? rank - 1 : -1;
  if (axis < -rank || axis > last) {
    fail(Fault::index, "axis must be from {} to {} for x1 ({}) and x2 ({}), not {}", -rank, last,
         x1.shape(), x2.shape(), axis);
  }
  const int from_end = checked_axis(axis, rank) - rank;
  check_summed_axes(x1, x1.rank() + from_end, x2, x2.rank() + from_end);
  const MatrixBatch a{x1, std::nullopt, from_end}, b{x2, from_end, std::nullopt};

  const Dims shape = broadcast_batches(a, b);
  if (has_no_terms(x1, x2)) return zeros(shape, dtype, x1.device());
  Array result(shape, dtype, x1.device());
  multiply_into({result, std::nullopt, std::nullopt}, a, b,
                {.conjugates = is(x1.dtype(), kComplex)});
  return result;
}

Array tensordot(const Array& x1, const Array& x2, std::int64_t count) {
  const int most = std::min(x1.rank(), x2.rank());
  if (count < 0 || count > most) {
    fail(Fault::value, "axes must be from 0 to {} for x1 ({}) and x2 ({}), not {}", most,
         x1.shape(), x2.shape(), count);
  }
  Dims x1_axes, x2_axes;
  for (std::int64_t axis = 0; axis < count; ++axis) {
    x1_axes.push_back(axis - count);
    x2_axes.push_back(axis);
  }
  return tensordot(x1, x2, x1_axes, x2_axes);
}

Array tensordot(const Array& x1, const Array& x2, const Dims& x1_axes, const Dims& x2_axes) {
  const DType dtype = check_operands(x1, x2);
  if (x1_axes.rank() != x2_axes.rank()) {
    fail(Fault::value, "axes must list as many of x1 as of x2, not {} and {}", x1_axes.rank(),
         x2_axes.rank());
  }
  const Contraction left = contraction_of(x1, x1_axes), right = contraction_of(x2, x2_axes);
  for (int pair = 0; pair < x1_axes.rank(); ++pair) {
    check_summed_axes(x1, static_cast<int>(left.summed[pair]), x2,
                      static_cast<int>(right.summed[pair]));
  }

  Dims shape;
  for (const std::int64_t axis : left.kept) shape.push_back(x1.shape()[static_cast<int>(axis)]);
  for (const std::int64_t axis : right.kept) shape.push_back(x2.shape()[static_cast<int>(axis)]);
  if (has_no_terms(x1, x2)) return zeros(shape, dtype, x1.device());
  Array result(shape, dtype, x1.device());
  const Array a = as_matrix(x1, left), b = as_matrix(x2, right);
  multiply_into({reshape(result, {a.shape()[0], b.shape()[0]})}, {a}, {b, -1, -2});
  return result;
}

}  // namespace tercet::impl
