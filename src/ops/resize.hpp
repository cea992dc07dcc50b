// Changing the size of images, by interpolation or by averaging.
#pragma once

#include "core/array.hpp"
#include "ops/checks.hpp"
#include "ops/resize_axis.hpp"

namespace tercet::impl {

Array resize(const Array& image, Size2 size, ResizeOptions options);
Array resize_backward(const Array& grad, const Dims& input_shape, ResizeOptions options);

Array adaptive_avg_pool2d(const Array& image, Size2 output_size);
Array adaptive_avg_pool2d_backward(const Array& grad, const Dims& input_shape);

}  // namespace tercet::impl
