// Sliding windows copied out as patches.
#pragma once

#include "core/array.hpp"
#include "ops/window.hpp"

namespace tercet::impl {

Array unwrap(const Array& image, const Window& window);
Array unfold(const Array& image, const Window& window);

}  // namespace tercet::impl
