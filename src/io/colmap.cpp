// COLMAP splits its lines at single spaces. fmt ignores the locale, and prints the shortest text
// that gives a float back.
#include "io/colmap.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <set>
#include <string>
#include <utility>

#include "core/registry.hpp"
#include "io/file.hpp"
#include "ops/copy.hpp"

namespace tercet::impl {
namespace {

constexpr std::int64_t kDescriptorLength = 128;
constexpr std::int64_t kLargestIndex = std::numeric_limits<std::int32_t>::max();

// COLMAP has the corner of the first pixel at 0, and not its centre.
constexpr float kHalfPixel = 0.5F;

void check_name(std::string_view name) {
  if (name.empty()) fail(Fault::value, "an image's name is empty");
  // COLMAP turns a backslash in a file's name into a slash.
  if (name.find_first_of(" \t\n\v\f\r\\") != std::string_view::npos) {
    fail(Fault::value,
         "COLMAP's match list cannot hold the name '{}', which has white space or a backslash; "
         "rename the image",
         name);
  }
}

void check_list(std::span<const NamedMatches> list) {
  std::set<std::pair<std::string_view, std::string_view>> seen;
  for (const auto& [name_a, name_b, pairs] : list) {
    check_name(name_a);
    check_name(name_b);
    if (name_a == name_b) fail(Fault::value, "'{}' is matched with itself", name_a);
    if (!seen.insert(std::minmax(name_a, name_b)).second) {
      fail(Fault::value,
           "'{}' and '{}' are listed twice, and COLMAP would keep only one of the two", name_a,
           name_b);
    }
    const std::string what = fmt::format("the pairs of '{}' and '{}'", name_a, name_b);
    check_kinds(what, pairs.dtype(), kInteger);
    check_shape(what, pairs, {-1, 2}, "[M, 2]");
  }
}

std::string text_of(const NamedMatches& matches) {
  const auto indices =
      to_vector<std::int64_t>(astype(to_device(matches.pairs, host_device()), DType::int64));
  std::string text = fmt::format("{} {}\n", matches.name_a, matches.name_b);
  for (std::size_t at = 0; at < indices.size(); ++at) {
    if (indices[at] < 0 || indices[at] > kLargestIndex) {
      fail(Fault::value, "the pairs of '{}' and '{}' must be from 0 to {}, not {}", matches.name_a,
           matches.name_b, kLargestIndex, indices[at]);
    }
    text.append(fmt::format_int(indices[at]).c_str()).push_back(at % 2 == 0 ? ' ' : '\n');
  }
  return text + '\n';
}

}  // namespace

void write_colmap_features(const std::filesystem::path& path, const Features& features) {
  naming_file("write", path, [&] {
    if (features.descriptors.shape()[1] != kDescriptorLength) {
      fail(Fault::value, "COLMAP needs descriptors, but these features have none");
    }
    const auto xy = to_vector<float>(features.xy);
    const auto scales = to_vector<float>(features.scale);
    const auto angles = to_vector<float>(features.angle);
    const auto descriptors = to_vector<std::uint8_t>(features.descriptors);

    PendingFile file(path);
    write_text(file.stream(), fmt::format("{} {}\n", scales.size(), kDescriptorLength));
    for (std::size_t at = 0; at < scales.size(); ++at) {
      const float x = xy[2 * at] + kHalfPixel;
      const float y = xy[2 * at + 1] + kHalfPixel;
      std::string line = fmt::format("{} {} {} {}", x, y, scales[at], angles[at]);
      if (!std::isfinite(double{x} + y + scales[at] + angles[at])) {
        fail(Fault::value, "x, y, scale and angle must be finite, but feature {} has {}", at, line);
      }
      for (const std::uint8_t value :
           std::span(descriptors).subspan(at * kDescriptorLength, kDescriptorLength)) {
        const fmt::format_int digits(value);
        line.append(1, ' ').append(digits.data(), digits.size());
      }
      write_text(file.stream(), line += '\n');
    }
    file.commit();
  });
}

void write_colmap_matches(const std::filesystem::path& path, std::span<const NamedMatches> list) {
  naming_file("write", path, [&] {
    check_list(list);
    PendingFile file(path);
    for (const NamedMatches& matches : list) write_text(file.stream(), text_of(matches));
    file.commit();
  });
}

}  // namespace tercet::impl
