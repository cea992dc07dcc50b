// Plans for the convolutions that a GPU computes in tiles.
#pragma once

#include <cstdint>

#include "backend/matmul.hpp"
#include "backend/portable/conv_plan.h"
#include "base/arithmetic.hpp"

namespace tercet::impl {

inline ConvTilePlan plan_conv_tiles(const ConvLayer& layer, int group_size) {
  const std::int64_t taps = tap_count(layer.tiling);
  const std::int64_t steps = divide_up(layer.group_channels, kStepChannels) * taps;
  const std::int64_t filter_tiles = divide_up(layer.group_filters, kTileFilters);
  const std::int64_t windows = layer.images * window_count(layer.tiling);
  return {.tiling = layer.tiling,
          .by_windows = divider_of(window_count(layer.tiling)),
          .by_columns = divider_of(layer.tiling.columns.count),
          .by_filter_tiles = divider_of(filter_tiles),
          .by_groups = divider_of(layer.groups),
          .by_steps = divider_of(steps),
          .by_taps = divider_of(taps),
          .windows = windows,
          .tile_count = divide_up(windows, group_size) * layer.groups * filter_tiles,
          .weight_count = layer.groups * filter_tiles * steps * kStepWeights,
          .group_channels = static_cast<int>(layer.group_channels),
          .group_filters = static_cast<int>(layer.group_filters)};
}

// Other dtypes are better off with a library's product. So are tiles that would be mostly padding,
// and long sums in too few tiles to fill a device.
inline bool suits_conv_tiles(const ConvLayer& layer, int group_size) {
  constexpr std::int64_t kEnoughTiles = 128, kFewSteps = 32, kMostWeights = 1 << 30;
  const std::int64_t weights =
      layer.groups * layer.group_filters * layer.group_channels * tap_count(layer.tiling);
  if (layer.dtype != DType::float32 || group_size < kTileFilters || weights > kMostWeights) {
    return false;
  }
  const ConvTilePlan plan = plan_conv_tiles(layer, group_size);
  return plan.weight_count <= 3 * weights &&
         (plan.tile_count >= kEnoughTiles || plan.by_steps.divisor <= kFewSteps);
}

}  // namespace tercet::impl
