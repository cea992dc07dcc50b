#include "colmap.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <optional>
#include <span>
#include <string>
#include <system_error>
#include <vector>

#include "folder/listing.hpp"
#include "status.hpp"

namespace tercet::cli {
namespace {

constexpr std::int64_t kLength = 128;
constexpr std::string_view kBlanks = " \t\r";

// Takes the numbers from the start of the text.
template <class Number>
bool parse(std::string_view& text, std::span<Number> numbers) {
  for (Number& number : numbers) {
    text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    text.remove_prefix(end - text.data());
    if (error != std::errc() || (!text.empty() && text.find_first_of(kBlanks) != 0)) return false;
  }
  return true;
}

bool is_blank(std::string_view text) {
  return text.find_first_not_of(kBlanks) == std::string_view::npos;
}

std::optional<std::int64_t> read_count(std::istream& file) {
  std::array<char, 64> line{};
  file.getline(line.data(), line.size());
  std::string_view text(line.data());
  std::array<std::int64_t, 2> shape{};
  if (!parse<std::int64_t>(text, shape) || !is_blank(text) || shape[0] < 0 || shape[1] != kLength) {
    return std::nullopt;
  }
  return shape[0];
}

// Opening a pipe would wait for ever.
std::ifstream open_regular(const std::filesystem::path& path) {
  std::error_code ignored;
  return is_regular_file(path, ignored) ? std::ifstream(path) : std::ifstream();
}

}  // namespace

bool is_colmap_features(const std::filesystem::path& path) {
  std::ifstream file = open_regular(path);
  return read_count(file).has_value();
}

bool is_meant_as_colmap_features(const std::filesystem::path& path) {
  return path.extension() == kColmapSuffix &&
         (has_photo_extension(path.stem()) || is_colmap_features(path));
}

Keypoints read_colmap_features(const std::filesystem::path& path) {
  const auto refuse = [&](const std::string& cause) {
    fail("cannot read '{}': {}", path.native(), cause);
  };
  std::ifstream file = open_regular(path);
  if (!file.is_open()) refuse("it is not a file that can be opened");
  const std::int64_t count = read_count(file).value_or(-1);
  if (count < 0) refuse("its first line is not the 'N 128' of a COLMAP feature file");

  std::vector<float> xy;
  std::vector<std::uint8_t> descriptors;
  std::string line;
  for (std::int64_t feature = 0; feature < count; ++feature) {
    if (!std::getline(file, line)) refuse("the file is cut off");
    std::string_view text = line;
    std::array<float, 4> frame{};
    descriptors.resize(descriptors.size() + kLength);
    if (!parse<float>(text, frame) || !parse(text, std::span(descriptors).last(kLength)) ||
        !is_blank(text) || !std::isfinite(frame[0] + frame[1])) {
      if (file.eof()) refuse("the file is cut off");
      refuse(fmt::format("line {} is not x, y, scale, angle and 128 whole numbers up to 255",
                         feature + 2));
    }
    xy.insert(xy.end(), {frame[0] - 0.5F, frame[1] - 0.5F});
  }
  while (std::getline(file, line)) {
    if (!is_blank(line)) refuse(fmt::format("it has more than the {} features it claims", count));
  }
  return {asarray(xy, {count, 2}, "cpu"), asarray(descriptors, {count, kLength}, "cpu")};
}

}  // namespace tercet::cli
