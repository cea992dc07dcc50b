// Arrays that share another array's memory. A negative axis counts from the end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "tercet/array.hpp"
#include "tercet/c/view.h"

namespace tercet {

/// One extent may be -1, to be inferred. Copies only if no strides can give the new shape.
inline Array reshape(const Array& x, const Shape& shape) {
  return detail::make_array(tercet_reshape, x.handle(), shape.data(), detail::length(shape));
}

/// Axis i of the result is axis axes[i] of x.
inline Array permute_dims(const Array& x, const Shape& axes) {
  return detail::make_array(tercet_permute_dims, x.handle(), axes.data(), detail::length(axes));
}

/// Repeats x to fill the shape.
inline Array broadcast_to(const Array& x, const Shape& shape) {
  return detail::make_array(tercet_broadcast_to, x.handle(), shape.data(), detail::length(shape));
}

/// Python's start:stop:step.
struct Slice {
  std::optional<std::int64_t> start = std::nullopt;
  std::optional<std::int64_t> stop = std::nullopt;
  std::int64_t step = 1;
};

inline Array slice(const Array& x, std::int64_t axis, const Slice& range) {
  return detail::make_array(tercet_slice, x.handle(), axis, detail::or_none(range.start),
                            detail::or_none(range.stop), range.step);
}

/// Each of the source axes goes to its destination, and the others keep their order.
inline Array moveaxis(const Array& x, const Axes& source, const Axes& destination) {
  return detail::make_array(tercet_moveaxis, x.handle(), source.raw(), destination.raw());
}

/// Swaps the last two axes.
inline Array matrix_transpose(const Array& x) {
  return detail::make_array(tercet_matrix_transpose, x.handle());
}

/// Adds axes of extent 1, at these positions of the result.
inline Array expand_dims(const Array& x, const Axes& axis = 0) {
  return detail::make_array(tercet_expand_dims, x.handle(), axis.raw());
}

/// Removes these axes, which must have extent 1, or else all that do.
inline Array squeeze(const Array& x, const Axes& axis = {}) {
  return detail::make_array(tercet_squeeze, x.handle(), axis.raw());
}

/// Reverses these axes, or else all.
inline Array flip(const Array& x, const Axes& axis = {}) {
  return detail::make_array(tercet_flip, x.handle(), axis.raw());
}

/// Views that all have one shape.
inline std::vector<Array> broadcast_arrays(const std::vector<Array>& arrays) {
  return detail::make_list(arrays.size(), tercet_broadcast_arrays, detail::handles(arrays).data(),
                           std::ssize(arrays));
}

/// One view for each position along the axis.
inline std::vector<Array> unstack(const Array& x, std::int64_t axis = 0) {
  const Shape shape = x.shape();
  const std::int64_t at = axis < 0 ? axis + std::ssize(shape) : axis;
  const std::int64_t count =
      at >= 0 && at < std::ssize(shape) ? shape[static_cast<std::size_t>(at)] : 0;
  return detail::make_list(static_cast<std::size_t>(count), tercet_unstack, x.handle(), axis,
                           count);
}

}  // namespace tercet
