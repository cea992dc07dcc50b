#include "match_folder.hpp"

#include <cstdint>
#include <exception>
#include <fstream>
#include <string>
#include <system_error>
#include <vector>

#include "colmap.hpp"
#include "folder/listing.hpp"
#include "folder/progress.hpp"
#include "output.hpp"
#include "tercet/colmap.hpp"
#include "tercet/elementwise.hpp"
#include "text.hpp"

namespace tercet::cli {
namespace {

struct Image {
  std::string name;
  Array descriptors;
};

// A slip in --out must not cost a photo, features or a database.
void check_replaceable(const std::filesystem::path& out) {
  if (std::error_code ignored; !is_regular_file(out, ignored)) return;
  if (is_colmap_features(out)) fail("--out would replace the feature file '{}'", out.native());
  std::string head(1024, ' ');
  std::ifstream(out, std::ios::binary).read(head.data(), std::ssize(head));
  if (has_photo_extension(out) || head.find('\0') != std::string::npos) {
    fail("--out would replace '{}', which is no match list", out.native());
  }
}

// Descriptors stay on the device while they take less than a quarter of its memory.
std::vector<Image> read_images(Listing& files, Device device) {
  std::erase_if(files.entries,
                [](const Entry& file) { return !is_meant_as_colmap_features(file.path); });
  Progress progress(std::ssize(files.entries), "files");
  std::int64_t room = device.total_memory() / 4;
  std::vector<Image> images;
  for (const Entry& file : files.entries) {
    const std::string name = file.name.substr(0, file.name.size() - kColmapSuffix.size());
    try {
      if (!fits_match_list(name)) fail("left out '{}': {}; rename it", name, kMatchListLimit);
      const Array descriptors = read_colmap_features(file.path).descriptors;
      room -= descriptors.size();
      images.push_back({name, room > 0 ? descriptors.to_device(device) : descriptors});
    } catch (const std::exception& error) {
      files.problems.emplace_back(error.what());
    }
    progress.advance();
  }
  return images;
}

MatchesByNamePair match_all(const std::vector<Image>& images, const MatchOptions& options,
                            Device device) {
  Progress progress(std::ssize(images) * (std::ssize(images) - 1) / 2, "pairs");
  MatchesByNamePair all;
  for (auto first = images.begin(); first != images.end(); ++first) {
    const Array descriptors = first->descriptors.to_device(device);
    for (auto second = first + 1; second != images.end(); ++second) {
      const Matches found = match(descriptors, second->descriptors.to_device(device), options);
      // Only the pairs are kept, and in few bytes: their number grows with the square.
      const Array pairs = astype(found.pairs.to_device("cpu"), int32);
      eval(pairs);
      all[{first->name, second->name}].pairs = pairs;
      progress.advance();
    }
  }
  return all;
}

}  // namespace

Status match_folder(const std::filesystem::path& folder, const std::filesystem::path& out,
                    const MatchOptions& options, Device device) {
  check_replaceable(out);
  Listing files = list_files(folder);
  const std::vector<Image> images = read_images(files, device);
  if (images.size() < 2) {
    files.problems.push_back(fmt::format(
        "'{}' has {}, but matching needs two; `tercet sift --format colmap` writes them",
        folder.native(), counted(std::ssize(images), "COLMAP feature file")));
    return conclude(files.notes, files.problems);
  }
  prepare_output(out);

  const MatchesByNamePair all = match_all(images, options, device);
  try {
    const Uninterrupted writing;
    write_colmap_matches(out, all);
    std::int64_t count = 0;
    for (const auto& [names, matches] : all) count += matches.pairs.shape().front();
    fmt::print("wrote {} of {} to {}\n", counted(count, "match", "matches"),
               counted(std::ssize(all), "pair"), printable(out.native()));
  } catch (const Error& error) {
    files.problems.emplace_back(error.what());
  }
  return conclude(files.notes, files.problems);
}

}  // namespace tercet::cli
