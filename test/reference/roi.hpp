// ROI pooling, straight from its definition.
#pragma once

#include "reference/window.hpp"

namespace tercet::test::reference {

Maxima roi_pool(const Tensor& x, const Tensor& rois, Size2 output_size, double spatial_scale);

}  // namespace tercet::test::reference
