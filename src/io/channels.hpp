// From the channels that a file has to those that the caller wants.
#pragma once

#include <cstdint>

#include "core/array.hpp"
#include "io/raster.hpp"

namespace tercet::impl {

enum class ImageMode : std::uint8_t { rgb, gray, unchanged };

// [C, H, W], and a view of the raster wherever one will do.
Array planes_in_mode(const Raster& raster, ImageMode mode);

// For uint8 amounts of ink. If they are inverted, 255 means none.
Raster cmyk_to_rgb(const Raster& inks, bool is_inverted);

}  // namespace tercet::impl
