// Results made visible. Each takes arrays on the CPU and returns [3, H, W] uint8.
#pragma once

#include <cstdint>

#include "tercet/array.hpp"

namespace tercet::cli {

// Lays out unwrap's [3, L, kh * kw] with gaps between the patches, `columns` to a row.
Array draw_mosaic(const Array& patches, Size2 window, std::int64_t columns);

// Makes a block of each pixel.
Array enlarge(const Array& picture, Size2 block);

}  // namespace tercet::cli
