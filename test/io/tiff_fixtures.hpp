// TIFF files made with libtiff directly.
#pragma once

#include <tiff.h>

#include <cstdint>
#include <string>
#include <vector>

#include "io/fixtures.hpp"

namespace tercet::test {

struct TiffOptions {
  const char* mode = "wl";  // libtiff's: b is big-endian, and 8 is BigTIFF.
  int bits = 8;
  int model = -1;  // By default gray or RGB, by the number of channels.
  int compression = COMPRESSION_NONE;
  bool has_predictor = false;
  bool is_planar = false;
  int tile = 0;  // The side of a tile, or 0 for strips.
  int orientation = ORIENTATION_TOPLEFT;
  std::vector<std::uint16_t> extra_samples = {};
  std::vector<std::uint16_t> palette = {};  // All reds, all greens, then all blues.
  const char* description = nullptr;
  int subfile_type = 0;
  bool has_preview = false;  // A page before the image.
};

// With JPEG compression and the YCbCr model, the pixels are RGB.
std::string tiff_file(const Pixels& pixels, const TiffOptions& options = {});

// Gives a tag of a little-endian file that is not BigTIFF one other value.
std::string with_tiff_tag(std::string file, int tag, std::uint32_t value);

}  // namespace tercet::test
