// Plans for the blur of a GPU.
#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

#include "backend/blur.hpp"
#include "backend/portable/blur.h"
#include "base/arithmetic.hpp"

namespace tercet::impl {

inline int radius_of(std::span<const double> weights) {
  return static_cast<int>(weights.size()) - 1;
}

// How far tiles reach past their output, or 0 if the blur needs two passes through memory.
inline int tile_reach(const View& source, std::span<const double> weights, int threads) {
  const auto reach = static_cast<int>(round_up(std::max(radius_of(weights), 1), 4));
  const bool fits = reach <= kMaxTiledRadius && 2 * reach < threads;
  return fits && source.dtype != DType::float64 ? reach : 0;
}

struct BlurTileShape {
  std::int64_t layers, width;
};

// A wide plane has a tile to itself, and narrow ones share it. Channels share it so that they fill
// sectors of memory, as far as that leaves the strip as wide as its margins.
inline BlurTileShape blur_tile_shape(const View& source, int radius, int reach, int threads) {
  constexpr int kSector = 8;
  const std::int64_t channels = blurred_channels(source), width = source.shape[2];
  if (channels == 1 && width > threads - 2 * reach) return {1, threads - 2 * reach};
  const auto roomy = static_cast<unsigned>(std::clamp(threads / (4 * radius + 4), 1, kSector));
  const std::int64_t fewest = std::min<std::int64_t>(channels, std::bit_floor(roomy));
  const std::int64_t strips = divide_up(width, (threads / fewest - 2 * radius) / 4 * 4);
  const std::int64_t strip_width = round_up(divide_up(width, strips), 4);
  return {threads / (strip_width + 2 * radius), strip_width};
}

inline BlurPlan plan_blur(const View& source, std::span<const double> weights, int reach,
                          int threads, bool has_packed_rows) {
  const int radius = radius_of(weights), channels = blurred_channels(source);
  const auto [most_layers, strip_width] = blur_tile_shape(source, radius, reach, threads);
  const bool is_planar = channels == 1;
  // An odd number of fours keeps neighbouring channels in different banks.
  const std::int64_t pitch = round_up(strip_width + 2 * radius, 4) | (is_planar ? 0 : 4);
  const std::int64_t layers = is_planar ? source.shape[0] : channels;
  const std::int64_t slices =
      divide_up(layers, std::min(most_layers, (threads + kBlurSlack - 8) / pitch));
  const std::int64_t tile_layers = divide_up(layers, slices);
  const std::int64_t strips = divide_up(source.shape[2], strip_width);
  const std::int64_t tiles = strips * divide_up(source.shape[1], kBlurRows);
  const std::int64_t area = source.shape[1] * source.shape[2];
  BlurPlan plan{.by_tiles = divider_of(is_planar ? tiles : tiles * slices),
                .by_slices = divider_of(is_planar ? 1 : slices),
                .by_strips = divider_of(strips),
                .by_readers = divider_of(is_planar ? strip_width + 2 * radius : tile_layers),
                .by_writers = divider_of(is_planar ? strip_width / 4 : tile_layers),
                .tile_count = tiles * slices * (is_planar ? 1 : source.shape[0]),
                .layers = layers,
                .image_step = area * (is_planar ? tile_layers : channels),
                .height = static_cast<int>(source.shape[1]),
                .width = static_cast<int>(source.shape[2]),
                .channels = channels,
                .tile_layers = static_cast<int>(tile_layers),
                .strip_width = static_cast<int>(strip_width),
                .layer_step = static_cast<int>(is_planar ? area : 1),
                .layer_pitch = static_cast<int>(pitch),
                .radius = radius,
                .is_packed = is_planar && has_packed_rows ? 1 : 0,
                .weights = {}};
  std::ranges::copy(weights, plan.weights);
  return plan;
}

inline View upload_weights(Launch& launch, std::span<const double> weights, DType dtype) {
  const View stored = launch.scratch({std::ssize(weights)}, dtype);
  const std::vector<float> narrow(weights.begin(), weights.end());
  const void* host = weights.data();
  launch.queue().upload(dtype == DType::float64 ? host : narrow.data(), stored);
  return stored;
}

}  // namespace tercet::impl
