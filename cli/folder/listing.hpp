// Which files a command works on, and what it calls them.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace tercet::cli {

// After a photo's name, for the picture of its keypoints.
inline constexpr std::string_view kPictureSuffix = ".keypoints.jpg";

struct Entry {
  std::filesystem::path path;
  std::string name;  // The path from the folder that was given, which is COLMAP's name for it.
};

struct Listing {
  std::vector<Entry> entries;
  std::vector<std::string> notes;
  std::vector<std::string> problems;
};

// Everything in a folder and its sub-folders, in order of name. It leaves out what is hidden, and
// takes a link to a folder for a file.
Listing list_files(const std::filesystem::path& folder);

// The files that are named and the photos in the folders, each once and with a name of its own.
Listing list_photos(const std::vector<std::string>& inputs);

// The folders from which the entries are named.
std::set<std::filesystem::path> roots_of(const std::vector<Entry>& entries);

// In lower case, with the dot.
std::string extension_of(const std::filesystem::path& path);

bool has_photo_extension(const std::filesystem::path& path);

}  // namespace tercet::cli
