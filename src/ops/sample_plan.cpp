#include "ops/sample_plan.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "ops/channels_last.hpp"

namespace tercet::impl {
namespace {

// For a grid or theta, of the right shape.
void check_map(std::string_view name, const Array& map, const Array& image) {
  check_coordinates(name, map, image);
  check_same_device(name, map, "x", image);
  check_batch("x", image.shape()[0], name, map.shape()[0]);
}

}  // namespace

void check_batch(std::string_view name, std::int64_t batch, std::string_view other_name,
                 std::int64_t other) {
  if (batch == other) return;
  fail(Fault::value, "{} has a batch of {}, but {} has a batch of {}", name, batch, other_name,
       other);
}

Size2 check_size(const Dims& size, const Array& theta) {
  if ((size.rank() != 2 && size.rank() != 4) || std::ranges::min(size) < 0) {
    fail(Fault::value, "size must be (H, W) or (N, C, H, W), with no negative extent, not {}",
         size);
  }
  if (size.rank() == 4) check_batch("theta", theta.shape()[0], "size", size[0]);
  check_plane("size", {size[-2], size[-1]});
  return {size[-2], size[-1]};
}

Size2 check_grid(std::string_view name, const Array& grid) {
  check_shape(name, grid, {-1, -1, -1, 2}, "[N, H, W, 2]");
  const Size2 size{grid.shape()[1], grid.shape()[2]};
  check_plane("the grid", size);
  return size;
}

Sampling plan_sampling(const Array& image, int map, Size2 grid, const SampleOptions& options) {
  const auto [height, width] = check_image("x", image);
  if (std::min(height, width) < 1 || std::max(height, width) > kMaxSampledSide) {
    fail(Fault::value, "x must be from 1 to {} pixels on a side, not {}x{}", kMaxSampledSide,
         height, width);
  }
  check_plane("the image with its margin", {height + 4, width + 4});
  check_channels(image.shape()[1]);
  Sampling sampling{.by_grid_width = divider_of(std::max<std::int64_t>(grid.width, 1)),
                    .across = {},
                    .down = {},
                    .channels = static_cast<int>(image.shape()[1]),
                    .height = static_cast<int>(height),
                    .width = static_cast<int>(width),
                    .grid_height = static_cast<int>(grid.height),
                    .grid_width = static_cast<int>(grid.width),
                    .taps = taps_of(options.mode),
                    .padding = options.padding,
                    .align_corners = options.align_corners ? 1 : 0,
                    .map = map};
  sampling.across = ruler_of(sampling.width, sampling);
  sampling.down = ruler_of(sampling.height, sampling);
  return sampling;
}

Sampling plan_for_grid(const Array& image, const Array& grid, const SampleOptions& options) {
  check_shape("x", image, {-1, -1, -1, -1}, "[N, C, H, W]");
  const Size2 size = check_grid("grid", grid);
  check_map("grid", grid, image);
  return plan_sampling(image, kGridMap, size, options);
}

Sampling plan_for_theta(const Array& image, const Array& theta, const Dims& size,
                        const SampleOptions& options) {
  check_shape("x", image, {-1, -1, -1, -1}, "[N, C, H, W]");
  check_shape("theta", theta, {-1, 2, 3}, "[N, 2, 3]");
  check_map("theta", theta, image);
  return plan_sampling(image, kAffineMap, check_size(size, theta), options);
}

StripPlan strips_of(const Array& grid, int rows, bool align_corners) {
  return plan_strips(grid.shape()[0], static_cast<int>(grid.shape()[1]),
                     static_cast<int>(grid.shape()[2]), rows, align_corners ? 1 : 0);
}

Dims sampled_shape(const Array& image, const Sampling& sampling) {
  return image.shape().replace_last(2, {sampling.grid_height, sampling.grid_width});
}

bool reads_pixels(const Array& image, const Sampling& sampling) {
  const std::int64_t most = std::max(std::int64_t{sampling.height + 4} * (sampling.width + 4),
                                     std::int64_t{point_count(sampling)});
  return is_channels_last(image) && most * sampling.channels <= kMaxPlane;
}

}  // namespace tercet::impl
