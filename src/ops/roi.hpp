// Pooling over regions of interest.
#pragma once

#include <utility>

#include "core/array.hpp"
#include "ops/checks.hpp"

namespace tercet::impl {

// Returns the values and their argmax.
std::pair<Array, Array> roi_pool(const Array& image, const Array& rois, Size2 output_size,
                                 double spatial_scale);

}  // namespace tercet::impl
