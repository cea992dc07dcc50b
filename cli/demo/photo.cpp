#include "demo/photo.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "plane.hpp"
#include "tercet/image.hpp"
#include "tercet/view.hpp"

namespace tercet::cli {
namespace {

// SIFT's pyramid takes 128 bytes a pixel, so this keeps it near a gigabyte on each device.
constexpr std::int64_t kMostPixels = std::int64_t{3840} * 2160;

Size2 shrunk(Size2 size, std::int64_t factor) {
  return {divide_up(size.height, factor), divide_up(size.width, factor)};
}

std::int64_t factor_to_fit(Size2 size) {
  std::int64_t factor = 1;
  while (area(shrunk(size, factor)) > kMostPixels) ++factor;
  return factor;
}

// The 8-bit mean of each block of factor x factor pixels.
template <class Sample>
Array block_means(const Array& photo, std::int64_t factor) {
  constexpr std::int64_t kLevel = std::numeric_limits<Sample>::max() / 255;
  const Size2 size = plane_size(photo);
  const Size2 small = shrunk(size, factor);
  std::vector<std::uint8_t> means;
  means.reserve(3 * area(small));
  for (int channel = 0; channel < 3; ++channel) {
    const Array plane = slice(photo, 0, {.start = channel, .stop = channel + 1});
    for (std::int64_t top = 0; top < size.height; top += factor) {
      const auto band = slice(plane, 1, {.start = top, .stop = top + factor}).to_vector<Sample>();
      const std::int64_t rows = std::ssize(band) / size.width;
      for (std::int64_t left = 0; left < size.width; left += factor) {
        const std::int64_t columns = std::min(factor, size.width - left);
        std::int64_t sum = 0;
        for (std::int64_t row = 0; row < rows; ++row) {
          const Sample* first = &band[row * size.width + left];
          sum = std::accumulate(first, first + columns, sum);
        }
        const std::int64_t divisor = rows * columns * kLevel;
        means.push_back((sum + divisor / 2) / divisor);
      }
    }
  }
  return asarray(means, {3, small.height, small.width}, photo.device());
}

Photo load(const std::filesystem::path& path, const std::string& title) {
  const Array stored = read_image(path, {.device = "cpu"});
  const Size2 size = plane_size(stored);
  const std::int64_t factor = factor_to_fit(size);
  Photo photo{.pixels = stored.dtype() == uint8 ? block_means<std::uint8_t>(stored, factor)
                                                : block_means<std::uint16_t>(stored, factor),
              .caption = fmt::format("{}, {}x{}", title, size.width, size.height)};
  if (factor > 1) {
    const Size2 small = plane_size(photo.pixels);
    photo.caption += fmt::format(", shrunk to {}x{}", small.width, small.height);
  }
  return photo;
}

}  // namespace

Photo load_photo(const std::filesystem::path& path) { return load(path, path.native()); }

Photo load_shipped_photo() {
  const std::filesystem::path here = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const auto photo_in = [&](const char* folder) {
    return (here / folder / "coffee.png").lexically_normal();
  };
  for (const char* folder : {TERCET_INSTALLED_DATA, TERCET_BUILT_DATA}) {
    if (exists(photo_in(folder))) {
      return load(photo_in(folder), "coffee.png by Rachel Michetti (CC0)");
    }
  }
  throw std::runtime_error(fmt::format("the demo's photo '{}' is missing; name one of your own",
                                       photo_in(TERCET_INSTALLED_DATA).native()));
}

}  // namespace tercet::cli
