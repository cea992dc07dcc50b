// The text files that COLMAP imports.
#pragma once

#include <filesystem>
#include <span>
#include <string_view>

#include "core/array.hpp"
#include "ops/features.hpp"

namespace tercet::impl {

void write_colmap_features(const std::filesystem::path& path, const Features& features);

struct NamedMatches {
  std::string_view name_a, name_b;
  Array pairs;
};

void write_colmap_matches(const std::filesystem::path& path, std::span<const NamedMatches> list);

}  // namespace tercet::impl
