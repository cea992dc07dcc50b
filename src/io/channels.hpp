// From the channels that a file has to those that the caller wants.
#pragma once

#include <cstdint>
#include <limits>

#include "core/array.hpp"
#include "io/raster.hpp"

namespace tercet::impl {

enum class ImageMode : std::uint8_t { rgb, gray, unchanged };

// [C, H, W], and a view of the raster wherever one will do.
Array planes_in_mode(const Raster& raster, ImageMode mode);

// For four amounts of ink, then perhaps alpha. If they are inverted, 0 means the most.
Raster cmyk_to_rgb(const Raster& inks, bool is_inverted);

// From 0..most to the whole range of Sample, rounded.
template <class Sample>
Sample stretched(std::uint32_t value, std::uint32_t most) {
  return (value * std::numeric_limits<Sample>::max() + most / 2) / most;
}

// The same for each sample, in place.
void stretch(const Raster& raster, std::uint32_t most);

}  // namespace tercet::impl
