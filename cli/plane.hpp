// Sizes of images.
#pragma once

#include <algorithm>
#include <cstdint>

#include "tercet/array.hpp"

namespace tercet::cli {

// Of [..., H, W].
inline Size2 plane_size(const Array& image) {
  const Shape shape = image.shape();
  return {shape.at(shape.size() - 2), shape.at(shape.size() - 1)};
}

inline std::int64_t area(Size2 size) { return size.height * size.width; }
inline std::int64_t longer_side(Size2 size) { return std::max(size.height, size.width); }

inline std::int64_t divide_up(std::int64_t count, std::int64_t step) {
  return (count + step - 1) / step;
}

}  // namespace tercet::cli
