// What an image format implements. Each is one entry of the table in
// image.cpp. Its errors give the cause alone; the caller adds the file's name.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <span>
#include <string_view>

#include "core/fail.hpp"
#include "io/orientation.hpp"
#include "io/raster.hpp"

namespace tercet::impl {

struct DecodedImage {
  Raster raster;  // Gray or RGB, then perhaps alpha.
  Orientation orientation;
};

struct ImageFormat {
  static constexpr std::size_t kHeadSize = 16;

  std::string_view name;
  std::span<const std::string_view> extensions;  // In lower case, with the dot.

  // Is shown the first kHeadSize bytes of a file, or all of a shorter one.
  bool (*recognises)(std::string_view head);

  // Calls check_pixel_count before it takes memory for pixels.
  DecodedImage (*decode)(std::FILE* file, std::int64_t max_pixels);

  // Refuses a raster that the format cannot hold.
  void (*encode)(const Raster& raster, std::FILE* file);
};

extern const ImageFormat kJpegFormat;
extern const ImageFormat kPngFormat;
extern const ImageFormat kPnmFormat;
extern const ImageFormat kTiffFormat;

inline void check_pixel_count(std::int64_t height, std::int64_t width, std::int64_t max_pixels) {
  if (height < 1 || width < 1) {
    fail(Fault::value, "it is {} pixels wide and {} high, so it has none", width, height);
  }
  if (width > max_pixels / height) {
    fail(Fault::value, "it claims to be {} pixels wide and {} high, but max_pixels is {}", width,
         height, max_pixels);
  }
}

}  // namespace tercet::impl
