// ROI align and the gradients of both ROI ops, sample by sample.
#pragma once

#include "support/tensor.hpp"
#include "tercet/roi.hpp"

namespace tercet::test::reference {

Tensor roi_align(const Tensor& x, const Tensor& rois, const RoiAlignOptions& options);

Tensor roi_align_backward(const Tensor& grad, const Tensor& rois, const Shape& input_shape,
                          const RoiAlignOptions& options);

// For an argmax that roi_pool gave.
Tensor roi_pool_backward(const Tensor& grad, const Tensor& rois, const Tensor& argmax,
                         const Shape& input_shape);

}  // namespace tercet::test::reference
