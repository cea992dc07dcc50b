// Pooling of [..., H, W] images.
#pragma once

#include <utility>

#include "core/array.hpp"
#include "ops/window.hpp"

namespace tercet::impl {

Array max_pool2d(const Array& image, const Window& window);

// Returns the values and their indices.
std::pair<Array, Array> max_pool2d_with_argmax(const Array& image, const Window& window,
                                               DType index_dtype);

Array max_pool2d_backward(const Array& grad, const Array& indices, const Dims& input_shape,
                          const Window& window);

Array adaptive_max_pool2d(const Array& image, Size2 output_size);
std::pair<Array, Array> adaptive_max_pool2d_with_argmax(const Array& image, Size2 output_size,
                                                        DType index_dtype);
Array adaptive_max_pool2d_backward(const Array& grad, const Array& indices,
                                   const Dims& input_shape);

Array max_unpool2d(const Array& values, const Array& indices, Size2 output_size);

Array avg_pool2d(const Array& image, const Window& window, bool counts_padding);
Array avg_pool2d_backward(const Array& grad, const Dims& input_shape, const Window& window,
                          bool counts_padding);

}  // namespace tercet::impl
