// The text files that COLMAP imports. Both functions replace a file that is already there only once
// the new one is whole.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "tercet/c/colmap.h"
#include "tercet/match.hpp"
#include "tercet/sift.hpp"

namespace tercet {

/// For feature_importer, which looks for the image's file name followed by .txt. COLMAP's own
/// features have root descriptors, and lie on the pixels as stored, without EXIF orientation.
inline void write_colmap_features(const std::filesystem::path& path, const Features& features) {
  detail::check(
      tercet_write_colmap_features(path.c_str(), detail::features_handle(features).get(), nullptr));
}

/// A name is a path from COLMAP's image folder, and can hold neither white space nor a backslash.
using MatchesByNamePair = std::map<std::pair<std::string, std::string>, Matches>;

/// For matches_importer: `write_colmap_matches("matches.txt", {{{"a.jpg", "b.jpg"}, matches}})`.
inline void write_colmap_matches(const std::filesystem::path& path,
                                 const MatchesByNamePair& matches_by_name_pair) {
  std::vector<const char*> names_a, names_b;
  std::vector<const tercet_array*> pairs;
  for (const auto& [names, matches] : matches_by_name_pair) {
    names_a.push_back(detail::whole_name("write_colmap_matches", names.first));
    names_b.push_back(detail::whole_name("write_colmap_matches", names.second));
    pairs.push_back(matches.pairs.handle());
  }
  detail::check(tercet_write_colmap_matches(path.c_str(), names_a.data(), names_b.data(),
                                            pairs.data(), std::ssize(pairs), nullptr));
}

}  // namespace tercet
