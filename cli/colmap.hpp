// COLMAP's text files, which the library writes and the command also reads.
#pragma once

#include <filesystem>
#include <string_view>

#include "pair/alignment.hpp"

namespace tercet::cli {

// After the image's name.
inline constexpr std::string_view kColmapSuffix = ".txt";

// What write_colmap_matches would say, for those who need to know before the work is done.
inline bool fits_match_list(std::string_view name) {
  return name.find_first_of(" \t\n\v\f\r\\") == std::string_view::npos;
}
inline constexpr std::string_view kMatchListLimit =
    "COLMAP's match list cannot hold a name with white space or a backslash";

// Looks at the first line only.
bool is_colmap_features(const std::filesystem::path& path);

// A damaged a.jpg.txt is meant so, but notes and match lists are just other files.
bool is_meant_as_colmap_features(const std::filesystem::path& path);

// On the CPU, with pixel centres back on integers.
Keypoints read_colmap_features(const std::filesystem::path& path);

}  // namespace tercet::cli
