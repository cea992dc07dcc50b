// Reading and writing image files.
#pragma once

#include <cstdint>
#include <filesystem>

#include "tercet/array.hpp"
#include "tercet/c/image.h"

namespace tercet {

enum class ImageMode : std::int32_t {
  rgb = TERCET_IMAGE_RGB,
  gray = TERCET_IMAGE_GRAY,            ///< 0.299 R + 0.587 G + 0.114 B, rounded.
  unchanged = TERCET_IMAGE_UNCHANGED,  ///< Gray or RGB as the file has it, then any alpha.
};

struct ReadImageOptions {
  ImageMode mode = ImageMode::rgb;
  Device device = {};
  bool apply_orientation = true;  ///< Turn the image upright, as its EXIF data says.
  std::int64_t max_pixels = std::int64_t{1} << 30;  ///< A file that claims more is refused.
};

/// Reads a JPEG, PNG, TIFF or PNM file, whatever its name, as [C, H, W] of uint8 or uint16.
inline Array read_image(const std::filesystem::path& path, const ReadImageOptions& options = {}) {
  tercet_read_image_options raw = detail::defaults(tercet_read_image_options_init);
  raw.device = options.device.handle();
  raw.max_pixels = options.max_pixels;
  raw.mode = static_cast<tercet_image_mode>(options.mode);
  raw.apply_orientation = options.apply_orientation;
  return detail::make_array(tercet_read_image, path.c_str(), &raw);
}

/// Writes [H, W] or [C, H, W] in the format that the extension names: .jpg, .jpeg, .png, .tif,
/// .tiff, .pgm, .ppm or .pnm. A file that is already there is replaced only once the new one is
/// whole.
inline void write_image(const std::filesystem::path& path, const Array& image) {
  detail::check(tercet_write_image(path.c_str(), image.handle(), nullptr));
}

}  // namespace tercet
