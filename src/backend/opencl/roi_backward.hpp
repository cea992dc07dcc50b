#pragma once

#include "backend/roi.hpp"

namespace tercet::impl::opencl {

// The backward pass of ROI align.
void gather_roi_gradients(Launch& launch, const RoiGradients& arrays, const RoiOptions& options);

// That of pooling, or of ROI align if it has_sparse_samples.
void scatter_roi_gradients(Launch& launch, const RoiGradients& arrays, const RoiOptions& options,
                           DType box_dtype, bool is_pooled);

// That of either, if it has_few_terms.
void claim_roi_gradients(Launch& launch, const RoiGradients& arrays, const RoiOptions& options,
                         bool is_pooled);

}  // namespace tercet::impl::opencl
