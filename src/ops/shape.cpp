#include "ops/shape.hpp"

#include "core/fail.hpp"
#include "ops/checks.hpp"

namespace tercet::impl {

Array slice(const Array& x, std::int64_t axis, std::optional<std::int64_t> start,
            std::optional<std::int64_t> stop, std::int64_t step) {
  return x.with_layout(x.layout().sliced(axis, start, stop, step));
}

Array permute_dims(const Array& x, const Dims& axes) {
  return x.with_layout(x.layout().permuted(axes));
}

Array moveaxis(const Array& x, const Dims& sources, const Dims& destinations) {
  if (sources.rank() != destinations.rank()) {
    fail(Fault::value, "source has {} axes, but destination has {}", sources.rank(),
         destinations.rank());
  }
  const AxisSet is_moved = checked_axes(sources, x.rank());
  const AxisSet is_taken = checked_axes(destinations, x.rank());
  Dims order = x.shape();
  for (int at = 0; at < sources.rank(); ++at)
    order[static_cast<int>(destinations[at])] = sources[at];
  for (int place = 0, axis = 0; place < x.rank(); ++place) {
    if (is_taken[place]) continue;
    while (is_moved[axis]) ++axis;
    order[place] = axis++;
  }
  return permute_dims(x, order);
}

Array matrix_transpose(const Array& x) {
  check_matrices("x", x);
  return moveaxis(x, {-1}, {-2});
}

Array broadcast_to(const Array& x, const Dims& shape) {
  return x.shape() == shape ? x : x.with_layout(x.layout().broadcast(shape));
}

std::vector<Array> broadcast_arrays(std::span<const Array> arrays) {
  Dims shape;
  for (const Array& array : arrays) shape = broadcast_shapes(shape, array.shape());
  std::vector<Array> views;
  for (const Array& array : arrays) views.push_back(broadcast_to(array, shape));
  return views;
}

Array expand_dims(const Array& x, const Dims& axes) {
  Dims shape = x.shape();
  for (int added = 0; added < axes.rank(); ++added) shape.push_back(1);
  const AxisSet is_new = checked_axes(axes, shape.rank());
  Layout layout = x.layout();
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (is_new[axis]) layout = layout.with_axis(axis, 1, 0);
  }
  return x.with_layout(layout);
}

Array along(const Array& vector, int axis, int rank) {
  Dims others;
  for (int other = 0; other < rank; ++other) {
    if (other != axis) others.push_back(other);
  }
  return expand_dims(vector, others);
}

Array squeeze(const Array& x, const std::optional<Dims>& axes) {
  const AxisSet is_named = checked_axes(axes.value_or(Dims()), x.rank());
  Layout layout = x.layout();
  for (int axis = x.rank() - 1; axis >= 0; --axis) {
    const std::int64_t extent = x.shape()[axis];
    if (is_named[axis] && extent != 1) {
      fail(Fault::value, "axis {} of a {} array has extent {}, not 1", axis, x.shape(), extent);
    }
    if (axes ? is_named[axis] : extent == 1) layout = layout.at(axis, 0);
  }
  return x.with_layout(layout);
}

Array flip(const Array& x, const std::optional<Dims>& axes) {
  const AxisSet is_named = checked_axes(axes.value_or(Dims()), x.rank());
  Layout layout = x.layout();
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (!axes || is_named[axis]) layout = layout.sliced(axis, {}, {}, -1);
  }
  return x.with_layout(layout);
}

std::vector<Array> unstack(const Array& x, std::int64_t axis) {
  const int at = checked_axis(axis, x.rank());
  std::vector<Array> parts;
  parts.reserve(x.shape()[at]);
  for (std::int64_t position = 0; position < x.shape()[at]; ++position) {
    parts.push_back(x.with_layout(x.layout().at(at, position)));
  }
  return parts;
}

}  // namespace tercet::impl
