// The demo's input.
#pragma once

#include <filesystem>
#include <string>

#include "tercet/array.hpp"

namespace tercet::cli {

struct Photo {
  Array pixels;  // [3, H, W] uint8 on the CPU, shrunk if the file has more pixels than a 4K screen.
  std::string caption;
};

Photo load_photo(const std::filesystem::path& path);
Photo load_shipped_photo();

}  // namespace tercet::cli
