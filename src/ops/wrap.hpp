// Patches added back into images: the adjoints of unwrap and unfold.
#pragma once

#include "core/array.hpp"
#include "ops/window.hpp"

namespace tercet::impl {

Array wrap(const Array& patches, Size2 output_size, const Window& window);
Array fold(const Array& columns, Size2 output_size, const Window& window);

}  // namespace tercet::impl
