// How a GPU divides a convolution with many filters.
#pragma once

#include "backend/portable/divider.h"
#include "backend/portable/window.h"

TERCET_NAMESPACE_BEGIN

// A tile has these filters, and a window for each item of a group. A step takes these channels at
// one tap.
enum { kTileFilters = 64, kStepChannels = 8, kStepWeights = kTileFilters * kStepChannels };
enum { kConvGroup = 128 };

TERCET_STRUCT(ConvTilePlan) {
  Tiling tiling;
  Divider by_windows, by_columns;  // Of a plane of the result.
  Divider by_filter_tiles;         // In a group of channels.
  Divider by_groups, by_steps, by_taps;
  int64_t windows;  // Of all images.
  int64_t tile_count, weight_count;
  int32_t group_channels, group_filters;
};

// Weights are first laid out as tiles read them, and filled up with zeros:
// [groups, filter tiles, steps, kStepChannels, kTileFilters].
TERCET_FUNCTION float arranged_weight(TERCET_GLOBAL const float* weights, ConvTilePlan plan,
                                      int64_t at) {
  const Division step = divide(at / kStepWeights, plan.by_steps);
  const Division tile = divide(step.quotient, plan.by_filter_tiles);
  const Division tap = divide(step.remainder, plan.by_taps);
  const int64_t filter = tile.remainder * kTileFilters + at % kTileFilters;
  const int64_t channel = tap.quotient * kStepChannels + at / kTileFilters % kStepChannels;
  if (filter >= plan.group_filters || channel >= plan.group_channels) return 0;
  const int64_t pair =
      (tile.quotient * plan.group_filters + filter) * plan.group_channels + channel;
  return weights[pair * plan.by_taps.divisor + tap.remainder];
}

TERCET_NAMESPACE_END
