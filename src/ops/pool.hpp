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

}  // namespace tercet::impl
