// The one rule that counts windows, for every op that slides them.
#pragma once

#include <cstdint>
#include <string_view>

#include "backend/portable/window.h"
#include "ops/checks.hpp"

namespace tercet::impl {

struct Padding {
  std::int64_t top, bottom, left, right;
};

struct Window {
  std::string_view size_name;  // What the op calls the size, for messages.
  Size2 size;
  Size2 stride;
  Padding padding;
  Size2 dilation;
  bool ceil_mode;
};

// Checks the window against the planes of [..., H, W], and places it.
Tiling tile(const Array& image, const Window& window);

// The same, for a plane that is within the limits.
Tiling tile(Size2 plane, const Window& window);

// Refuses a tiling in which some window holds nothing but padding.
void check_windows_touch_image(const Tiling& tiling, const Window& window);

}  // namespace tercet::impl
