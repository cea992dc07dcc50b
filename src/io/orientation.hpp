// Cameras store pixels as the sensor saw them, and note in EXIF data which way is up.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/array.hpp"

namespace tercet::impl {

// What turns the stored pixels upright, in this order.
struct Orientation {
  bool transpose = false;
  bool flip_x = false;
  bool flip_y = false;
};

// For a value of the tag that EXIF and TIFF share. One that makes no sense changes nothing.
Orientation orientation_of_tag(std::size_t value);

// `exif` starts at its TIFF header. Viewers ignore EXIF data that makes no sense, and so does this.
Orientation exif_orientation(std::span<const std::uint8_t> exif);

// A view of [C, H, W].
Array upright(const Array& planes, Orientation orientation);

}  // namespace tercet::impl
