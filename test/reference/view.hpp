// What views show, as copies.
#pragma once

#include "support/tensor.hpp"
#include "tercet/view.hpp"

namespace tercet::test::reference {

// Axes count from 0.
Tensor permute_dims(const Tensor& x, const Shape& axes);
Tensor slice(const Tensor& x, int axis, const Slice& range);

}  // namespace tercet::test::reference
