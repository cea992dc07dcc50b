#include "folder/listing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <set>
#include <system_error>
#include <utility>

#include "text.hpp"

namespace tercet::cli {
namespace {

namespace fs = std::filesystem;

// Content will not do to pick photos: a camera's raw files are TIFF too.
constexpr std::array<std::string_view, 11> kPhotoExtensions{
    ".jfif", ".jpe", ".jpeg", ".jpg", ".pbm", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff"};

// Files that a folder holds beside its photos.
class Others {
 public:
  void add(const fs::path& path) {
    // Such as a.jpg.npz, which an earlier run wrote.
    if (has_photo_extension(path.stem())) return;
    ++count_;
    kinds_.insert(path.has_extension() ? extension_of(path) : "no extension");
  }

  void report(std::vector<std::string>& notes) const {
    if (count_ == 0) return;
    std::string list;
    for (const std::string& kind : kinds_) list += (list.empty() ? "" : ", ") + kind;
    notes.push_back(fmt::format("left out {} not named as JPEG, PNG, TIFF or PNM ({})",
                                counted(count_, "file"), list));
  }

 private:
  std::int64_t count_ = 0;
  std::set<std::string> kinds_;
};

fs::path full_path(const fs::path& path) { return absolute(path).lexically_normal(); }

bool names_differ(const std::vector<Entry>& entries) {
  std::set<std::string_view> names;
  return std::ranges::all_of(entries,
                             [&](const Entry& entry) { return names.insert(entry.name).second; });
}

void name_from_common_folder(Listing& listing) {
  fs::path common = full_path(listing.entries.front().path).parent_path();
  for (const Entry& entry : listing.entries) {
    while (*full_path(entry.path).lexically_relative(common).begin() == "..") {
      common = common.parent_path();
    }
  }
  for (Entry& entry : listing.entries) {
    entry.name = full_path(entry.path).lexically_relative(common);
  }
  listing.notes.push_back(
      fmt::format("some photos share a name, so all are named from '{}'", common.native()));
}

}  // namespace

std::string extension_of(const fs::path& path) {
  std::string extension = path.extension();
  for (char& letter : extension) letter = std::tolower(static_cast<unsigned char>(letter));
  return extension;
}

bool has_photo_extension(const fs::path& path) {
  return std::ranges::count(kPhotoExtensions, extension_of(path)) > 0;
}

std::set<fs::path> roots_of(const std::vector<Entry>& entries) {
  std::set<fs::path> roots;
  for (const Entry& entry : entries) {
    const std::string path = full_path(entry.path);
    roots.insert(path.substr(0, path.size() - entry.name.size()));
  }
  return roots;
}

Listing list_files(const fs::path& folder) {
  Listing listing;
  std::vector<Entry> waiting{{.path = folder, .name = ""}};
  while (!waiting.empty()) {
    const Entry parent = std::move(waiting.back());
    waiting.pop_back();
    std::error_code error, ignored;
    for (fs::directory_iterator child(parent.path, error); child != fs::directory_iterator();
         child.increment(error)) {
      const fs::path name = child->path().filename();
      if (name.native().starts_with('.')) continue;
      (is_directory(child->symlink_status(ignored)) ? waiting : listing.entries)
          .push_back({.path = child->path(), .name = parent.name / name});
    }
    if (error) {
      listing.problems.push_back(
          fmt::format("cannot list '{}': {}", parent.path.native(), error.message()));
    }
  }
  std::ranges::sort(listing.entries, {}, &Entry::name);
  return listing;
}

Listing list_photos(const std::vector<std::string>& inputs) {
  Listing photos;
  Others others;
  std::set<fs::path> seen;
  const auto add = [&](const Entry& entry) {
    if (seen.insert(full_path(entry.path)).second) photos.entries.push_back(entry);
  };
  for (const fs::path input : inputs) {
    if (std::error_code ignored; !is_directory(input, ignored)) {
      add({.path = input, .name = input.filename()});
      continue;
    }
    const Listing files = list_files(input);
    photos.problems.insert(photos.problems.end(), files.problems.begin(), files.problems.end());
    for (const Entry& file : files.entries) {
      if (!has_photo_extension(file.path)) {
        others.add(file.path);
      } else if (!file.name.ends_with(kPictureSuffix)) {
        add(file);
      }
    }
  }
  others.report(photos.notes);
  if (!names_differ(photos.entries)) name_from_common_folder(photos);
  return photos;
}

}  // namespace tercet::cli
