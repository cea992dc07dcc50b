// For ops that treat each plane alike, and whose kernels take planes and channels-last images both.
#pragma once

#include <algorithm>

#include "ops/channels_last.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"

namespace tercet::impl {

// `filter` takes and gives a dense [images, H, W, C], whose images fit the limit of a plane. The
// result has this shape, and is channels-last if x is, unless an image would pass that limit.
template <class Filter>
Array filter_pixels(const Array& x, const Dims& shape, const Filter& filter) {
  const std::int64_t height = x.shape()[-2], width = x.shape()[-1];
  const std::int64_t area = std::max(height * width, shape[-2] * shape[-1]);
  if (is_channels_last(x) && shape[-3] <= kMaxPlane / area) {
    return from_pixels(filter(as_pixels(x)), shape);
  }
  return reshape(filter(reshape(contiguous(x), {-1, height, width, 1})), shape);
}

}  // namespace tercet::impl
