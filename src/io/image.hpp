#pragma once

#include <cstdint>
#include <filesystem>

#include "core/array.hpp"
#include "io/channels.hpp"

namespace tercet::impl {

struct ReadImageOptions {
  ImageMode mode;
  bool apply_orientation;
  std::int64_t max_pixels;
};

Array read_image(const std::filesystem::path& path, Device& device,
                 const ReadImageOptions& options);

void write_image(const std::filesystem::path& path, const Array& image);

}  // namespace tercet::impl
