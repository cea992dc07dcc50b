#pragma once

#include "backend/roi.hpp"

namespace tercet::impl::opencl {

// The backward pass of either ROI op.
void gather_roi_gradients(Launch& launch, const RoiGradients& arrays, const RoiOptions& options,
                          DType box_dtype, bool is_pooled);

}  // namespace tercet::impl::opencl
