// Non-maximum suppression, straight from its definition.
#pragma once

#include "support/tensor.hpp"

namespace tercet::test::reference {

Tensor nms(const Tensor& boxes, const Tensor& scores, double iou_threshold, const Tensor& classes);

}  // namespace tercet::test::reference
