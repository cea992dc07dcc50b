#include "ops/fold.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "ops/copy.hpp"
#include "ops/shape.hpp"

namespace tercet::impl {
namespace {

// The axes by falling stride if that makes the layout dense, and else as they are.
Dims dense_order(const Layout& layout) {
  Dims axes, sorted;
  for (int axis = 0; axis < layout.shape.rank(); ++axis) {
    const auto outranks = [&](std::int64_t other) {
      return layout.strides[static_cast<int>(other)] >= layout.strides[axis];
    };
    axes.push_back(axis);
    sorted = sorted.with_inserted(static_cast<int>(std::ranges::count_if(sorted, outranks)), axis);
  }
  return !layout.is_contiguous() && layout.permuted(sorted).is_contiguous() ? sorted : axes;
}

}  // namespace

MemoryOrder::MemoryOrder(const Array& x) : positions_(x.shape()), array_(x) {
  const Dims order = dense_order(x.layout());
  for (int position = 0; position < order.rank(); ++position) {
    positions_[static_cast<int>(order[position])] = position;
  }
  array_ = contiguous(permute_dims(x, order));
}

Array MemoryOrder::restore(const Array& result) const { return permute_dims(result, positions_); }

Array as_runs(const Array& x, int begin, int end) {
  Dims shape{1, 1, 1};
  for (int axis = 0; axis < x.rank(); ++axis) {
    shape[(axis >= begin ? 1 : 0) + (axis >= end ? 1 : 0)] *= x.shape()[axis];
  }
  return x.with_layout(Layout::row_major(shape, x.layout().offset));
}

DType accumulated_dtype(DType element, std::optional<DType> dtype) {
  if (!dtype) {
    if (is(element, kFloating)) return element;
    return is(element, kUnsigned) ? DType::uint64 : DType::int64;
  }
  if (*dtype == DType::bool_)
    fail(Fault::type, "dtype must be integer, float or complex, not bool");
  if (is(element, kComplex) && !is(*dtype, kComplex)) {
    fail(Fault::type, "dtype must be complex for {} input, not {}", element, *dtype);
  }
  return *dtype;
}

Array terms_for(const Array& x, DType dtype, bool is_product) {
  const DType element = x.dtype();
  if (is_product && is(dtype, kFloating) && !is(element, kComplex)) {
    // To keep their kernels few, scaled products read only floats of their own precision, or
    // halves.
    const bool is_read = is(element, kReal) && real_for(element) == part_of(dtype);
    return is_read ? x : astype(x, part_of(dtype));
  }
  const bool truncates = is(dtype, kInteger) && is(element, kReal);
  const bool rounds_to_half = is(dtype, kReal) && size_of(dtype) == 2 && size_of(element) > 1;
  return truncates || rounds_to_half || is(element, kComplex) ? astype(x, dtype) : x;
}

DType computed_dtype(const Array& terms, DType dtype) {
  return is(terms.dtype(), kComplex) ? dtype : part_of(dtype);
}

}  // namespace tercet::impl
