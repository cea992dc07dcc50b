#include "core/layout.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "core/fail.hpp"

namespace tercet::impl {
namespace {

// Zero extents are passed over, so that every partial product and stride is safe too.
void check_shape(const Dims& shape) {
  std::int64_t elements = 1;
  for (const std::int64_t extent : shape) {
    if (extent < 0) fail(Fault::value, "the shape {} has a negative extent", shape);
    if (__builtin_mul_overflow(elements, std::max<std::int64_t>(extent, 1), &elements) ||
        elements > kMaxElements) {
      fail(Fault::value, "the shape {} is too large: the limit is 2^58 elements", shape);
    }
  }
}

}  // namespace

Layout Layout::row_major(const Dims& shape, std::int64_t offset) {
  check_shape(shape);
  Layout layout{shape, shape, offset};
  std::int64_t stride = 1;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    layout.strides[axis] = stride;
    stride *= std::max<std::int64_t>(shape[axis], 1);
  }
  return layout;
}

bool Layout::is_contiguous() const {
  if (shape.product() == 0) return true;
  std::int64_t expected = 1;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    if (shape[axis] != 1 && strides[axis] != expected) return false;
    expected *= shape[axis];
  }
  return true;
}

bool Layout::is_broadcast() const {
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] > 1 && strides[axis] == 0) return true;
  }
  return false;
}

bool Layout::may_overlap_itself() const {
  if (shape.product() == 0) return false;
  // Each axis has to step past all that the axes with no longer steps cover.
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const std::int64_t step = std::abs(strides[axis]);
    std::int64_t covered = 0;
    for (int other = 0; other < shape.rank(); ++other) {
      const std::int64_t other_step = std::abs(strides[other]);
      if (other != axis && other_step <= step) covered += other_step * (shape[other] - 1);
    }
    if (shape[axis] > 1 && step <= covered) return true;
  }
  return false;
}

std::pair<std::int64_t, std::int64_t> Layout::reach() const {
  std::int64_t lowest = offset, highest = offset;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    (strides[axis] < 0 ? lowest : highest) += strides[axis] * (shape[axis] - 1);
  }
  return {lowest, highest};
}

std::optional<Layout> Layout::reshaped(const Dims& new_shape) const {
  Layout result = row_major(new_shape, offset);
  if (is_contiguous()) return result;

  // From the last axis on, each new axis takes a factor out of a run of evenly spaced elements. The
  // run grows by the old axes that continue it.
  int old_axis = shape.rank() - 1;
  std::int64_t run = 1;
  std::int64_t stride = 1;
  for (int axis = new_shape.rank() - 1; axis >= 0; --axis) {
    for (; run % new_shape[axis] != 0; --old_axis) {
      if (shape[old_axis] == 1) continue;
      if (run == 1) stride = strides[old_axis];
      if (strides[old_axis] != stride * run) return std::nullopt;
      run *= shape[old_axis];
    }
    result.strides[axis] = stride;
    stride *= new_shape[axis];
    run /= new_shape[axis];
  }
  return result;
}

Layout Layout::permuted(const Dims& axes) const {
  if (axes.rank() != shape.rank()) {
    fail(Fault::value, "a {} array needs {} axes, not {}", shape, shape.rank(), axes.rank());
  }
  checked_axes(axes, shape.rank());
  Layout result = *this;
  for (int position = 0; position < axes.rank(); ++position) {
    const int axis = checked_axis(axes[position], shape.rank());
    result.shape[position] = shape[axis];
    result.strides[position] = strides[axis];
  }
  return result;
}

Layout Layout::broadcast(const Dims& new_shape) const {
  check_shape(new_shape);
  bool fits = new_shape.rank() >= shape.rank();
  Layout result{new_shape, new_shape, offset};
  for (int axis = -1; axis >= -new_shape.rank(); --axis) {
    const bool repeats = axis < -shape.rank() || shape[axis] == 1;
    fits = fits && (repeats || shape[axis] == new_shape[axis]);
    result.strides[axis] = repeats ? 0 : strides[axis];
  }
  if (!fits) fail(Fault::value, "a {} array does not broadcast to {}", shape, new_shape);
  return result;
}

Layout Layout::sliced(std::int64_t axis, std::optional<std::int64_t> start,
                      std::optional<std::int64_t> stop, std::int64_t step) const {
  const int at = checked_axis(axis, shape.rank());
  if (step == 0) fail(Fault::value, "step must not be 0");
  const std::int64_t extent = shape[at];
  const std::int64_t low = step > 0 ? 0 : -1;
  const std::int64_t high = low + extent;
  const auto resolve = [&](std::optional<std::int64_t> bound, std::int64_t otherwise) {
    return bound ? std::clamp(*bound < 0 ? *bound + extent : *bound, low, high) : otherwise;
  };
  const std::int64_t first = resolve(start, step > 0 ? low : high);
  const std::int64_t distance = resolve(stop, step > 0 ? high : low) - first;

  Layout result = *this;
  const bool is_empty = step > 0 ? distance <= 0 : distance >= 0;
  result.shape[at] = is_empty ? 0 : (distance - (step > 0 ? 1 : -1)) / step + 1;
  if (!is_empty) result.offset += first * strides[at];
  if (result.shape[at] > 1) result.strides[at] *= step;
  return result;
}

Layout Layout::at(int axis, std::int64_t position) const {
  return {shape.without(axis), strides.without(axis), offset + position * strides[axis]};
}

Layout Layout::with_axis(int axis, std::int64_t extent, std::int64_t stride) const {
  return {shape.with_inserted(axis, extent), strides.with_inserted(axis, stride), offset};
}

int checked_axis(std::int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) {
    fail(Fault::index, "axis {} is out of range for {} dimensions", axis, rank);
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

AxisSet checked_axes(const Dims& axes, int rank) {
  AxisSet chosen{};
  for (const std::int64_t given : axes) {
    const int axis = checked_axis(given, rank);
    if (std::exchange(chosen[axis], true)) fail(Fault::value, "axis {} is given twice", axis);
  }
  return chosen;
}

Dims broadcast_shapes(const Dims& a, const Dims& b) {
  const bool is_a_longer = a.rank() >= b.rank();
  Dims shape = is_a_longer ? a : b;
  const Dims& shorter = is_a_longer ? b : a;
  for (int axis = -1; axis >= -shorter.rank(); --axis) {
    if (shape[axis] == 1) shape[axis] = shorter[axis];
    if (shorter[axis] != 1 && shorter[axis] != shape[axis]) {
      fail(Fault::value, "the shapes {} and {} do not broadcast together", a, b);
    }
  }
  return shape;
}

std::int64_t checked_size(const Dims& shape) {
  check_shape(shape);
  return shape.product();
}

Dims infer_shape(const Dims& from, Dims wanted) {
  const Dims given = wanted;
  const auto unknown = static_cast<int>(std::ranges::find(given, -1) - given.begin());
  if (std::ranges::count(given, -1) > 1) fail(Fault::value, "only one extent may be -1");
  if (unknown < given.rank()) wanted[unknown] = 1;
  check_shape(wanted);
  if (unknown < given.rank()) {
    if (wanted.product() == 0) fail(Fault::value, "-1 in the shape {} is ambiguous", given);
    wanted[unknown] = from.product() / wanted.product();
  }
  if (wanted.product() != from.product()) {
    fail(Fault::value, "the {} elements of a {} array do not fill the shape {}", from.product(),
         from, given);
  }
  return wanted;
}

}  // namespace tercet::impl
