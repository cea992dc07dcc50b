// Pooling and sampling over regions of interest.
#pragma once

#include <utility>

#include "backend/roi.hpp"
#include "core/array.hpp"
#include "ops/checks.hpp"

namespace tercet::impl {

// Returns the values and their argmax.
std::pair<Array, Array> roi_pool(const Array& image, const Array& rois, Size2 output_size,
                                 double spatial_scale);
Array roi_pool_backward(const Array& grad, const Array& rois, const Array& argmax,
                        const Dims& input_shape, double spatial_scale);

Array roi_align(const Array& image, const Array& rois, Size2 output_size,
                const RoiOptions& options);
Array roi_align_backward(const Array& grad, const Array& rois, const Dims& input_shape,
                         const RoiOptions& options);

}  // namespace tercet::impl
