// Arrays that share another array's memory. A negative axis counts from the end.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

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
  const auto bound = [](std::optional<std::int64_t> given) {
    return given ? std::max<std::int64_t>(*given, TERCET_NONE + 1) : TERCET_NONE;
  };
  return detail::make_array(tercet_slice, x.handle(), axis, bound(range.start), bound(range.stop),
                            range.step);
}

}  // namespace tercet
