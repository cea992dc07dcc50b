#include "match.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "colmap.hpp"
#include "draw/marks.hpp"
#include "folder/listing.hpp"
#include "match_folder.hpp"
#include "output.hpp"
#include "text.hpp"

namespace tercet::cli {
namespace {

// One side of a match. A photo's features are found once the other side is known.
struct Side {
  std::string path;
  Keypoints keypoints = {};
  bool is_photo = false;
  // What a file says of how its descriptors were made.
  std::optional<bool> root = std::nullopt, upright = std::nullopt;
  std::optional<double> descriptor_scale = std::nullopt;
  Array photo = {};
};

Side open_side(const std::string& path, Device device) {
  if (extension_of(path) == ".npz") {
    const Features features = load_features(path, {.device = device});
    if (features.descriptors.shape().back() == 0) fail("'{}' has no descriptors", path);
    Side side{.path = path, .keypoints = {features.xy, features.descriptors}};
    if (features.options) {
      side.root = features.options->root;
      side.upright = features.options->upright;
      side.descriptor_scale = features.options->descriptor_scale;
    }
    return side;
  }
  if (extension_of(path) != kColmapSuffix) return {.path = path, .is_photo = true};
  const auto [xy, descriptors] = read_colmap_features(path);
  return {.path = path,
          .keypoints = {xy.to_device(device), descriptors.to_device(device)},
          .root = true};
}

void refuse_any(const std::vector<std::string>& given, std::string_view reason) {
  if (given.empty()) return;
  throw UsageError(fmt::format("{} has no effect {}", given.front(), reason));
}

constexpr std::string_view kOnFeatureFiles = "on feature files; give it to `tercet sift`";

// Descriptors can be compared only if they were made alike, so the files decide for a photo.
FindOptions options_to_suit(const std::array<Side, 2>& sides, const MatchCommand& command) {
  const auto adopt = [&](std::string_view name, auto Side::* member, auto& setting) {
    const auto &first = sides[0].*member, &second = sides[1].*member;
    if (first && second && first != second) {
      fail("'{}' and '{}' differ in {} ({} and {}), so their descriptors cannot be compared",
           command.a, command.b, name, *first, *second);
    }
    const auto value = first.value_or(second.value_or(setting));
    if (value != setting && std::ranges::count(command.given_for_photos, name) > 0) {
      throw UsageError(fmt::format("{} must be as in '{}', where it is {}", name,
                                   first ? command.a : command.b, value));
    }
    setting = value;
  };
  FindOptions options = command.find;
  adopt("--root", &Side::root, options.sift.root);
  adopt("--upright", &Side::upright, options.sift.upright);
  adopt("--descriptor-scale", &Side::descriptor_scale, options.sift.descriptor_scale);
  return options;
}

std::array<Side, 2> load_sides(const MatchCommand& command, Device device) {
  std::array sides{open_side(command.a, device), open_side(command.b, device)};
  if (std::ranges::none_of(sides, &Side::is_photo)) {
    refuse_any(command.given_for_photos, kOnFeatureFiles);
  }
  if (!command.draw.empty() && !std::ranges::all_of(sides, &Side::is_photo)) {
    throw UsageError("--draw needs two photos, and not feature files");
  }
  const Finder finder(options_to_suit(sides, command), device);
  for (Side& side : sides) {
    if (!side.is_photo) continue;
    side.photo = read_image(side.path, finder.reading());
    const Features features = finder.find(side.photo);
    side.keypoints = {features.xy, features.descriptors};
  }
  return sides;
}

// With a last entry of 1, as is usual.
std::array<float, 3> row_of(const Transform& transform, std::size_t row) {
  const double unit = transform.at(2, 2) != 0 ? transform.at(2, 2) : 1;
  const auto entry = [&](std::size_t x) { return static_cast<float>(transform.at(row, x) / unit); };
  return {entry(0), entry(1), entry(2)};
}

void print_text(const MatchCommand& command, const Alignment& found) {
  fmt::print("{}: {}\n{}: {}\n{}\n", printable(command.a), counted(found.features_a, "feature"),
             printable(command.b), counted(found.features_b, "feature"), found.summary());
  if (!found.a_to_b) return;
  fmt::print("homography from the first to the second:\n");
  for (std::size_t row = 0; row < 3; ++row) {
    fmt::print("{:15.7g}\n", fmt::join(row_of(*found.a_to_b, row), ""));
  }
}

void print_json(const MatchCommand& command, const Alignment& found) {
  std::vector<std::string> rows, pairs;
  for (std::size_t row = 0; found.a_to_b && row < 3; ++row) {
    rows.push_back(fmt::format("[{}]", fmt::join(row_of(*found.a_to_b, row), ", ")));
  }
  pairs.reserve(found.links.size());
  for (const Link& link : found.links) {
    pairs.push_back(fmt::format(
        R"({{"a": {}, "b": {}, "xy_a": [{}, {}], "xy_b": [{}, {}], "distance": {}, "inlier": {}}})",
        link.index_a, link.index_b, link.a.x, link.a.y, link.b.x, link.b.y, link.distance,
        link.is_inlier));
  }
  fmt::print(R"({{
  "a": {{"path": {}, "features": {}}},
  "b": {{"path": {}, "features": {}}},
  "matches": {},
  "inliers": {},
  "homography": {},
  "pairs": {}
}}
)",
             json_string(command.a), found.features_a, json_string(command.b), found.features_b,
             found.links.size(), found.inliers(), rows.empty() ? "null" : json_list(rows),
             json_list(pairs));
}

Status match_two(const MatchCommand& command, Device device) {
  if (!command.out.empty()) throw UsageError("--out goes with one folder; for A and B, see --json");
  if (!command.draw.empty()) check_picture_name(command.draw);
  const auto [a, b] = load_sides(command, device);
  const Alignment found = align(a.keypoints, b.keypoints, command.align);
  (command.json ? print_json : print_text)(command, found);
  if (command.draw.empty()) return Status::done;
  prepare_output(command.draw);
  write_picture(command.draw, draw_matches(a.photo, b.photo, found));
  if (!command.json) fmt::print("wrote {}\n", printable(command.draw));
  return Status::done;
}

}  // namespace

Status run_match(const MatchCommand& command, Device device) {
  check_options(command.align);
  if (!command.b.empty()) return match_two(command, device);
  if (std::error_code ignored; std::filesystem::is_regular_file(command.a, ignored)) {
    throw UsageError(fmt::format("'{}' is no folder, so B is required", command.a));
  }
  if (command.out.empty()) throw UsageError("matching a folder requires --out");
  refuse_any(command.given_for_photos, kOnFeatureFiles);
  refuse_any(command.given_for_homography, "on a folder, whose pairs COLMAP verifies");
  return match_folder(command.a, command.out, command.align.match, device);
}

}  // namespace tercet::cli
