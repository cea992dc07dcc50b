// Feature files: .npz archives whose members docs/features.md lists.
#pragma once

#include <filesystem>

#include "ops/features.hpp"

namespace tercet::impl {

void save_features(const std::filesystem::path& path, const Features& features, bool compress);
Features load_features(const std::filesystem::path& path, Device& device);

}  // namespace tercet::impl
