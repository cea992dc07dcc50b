// `tercet match DIR`: all pairs of a folder's COLMAP feature files, as a match list.
#pragma once

#include <filesystem>

#include "status.hpp"
#include "tercet/match.hpp"

namespace tercet::cli {

Status match_folder(const std::filesystem::path& folder, const std::filesystem::path& out,
                    const MatchOptions& options, Device device);

}  // namespace tercet::cli
