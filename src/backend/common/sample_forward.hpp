// How a GPU shares out samples; backend/portable/sample_forward.h has what each thread does.
#pragma once

#include <algorithm>
#include <cstdint>

#include "backend/portable/sample_forward_plan.h"
#include "backend/sample.hpp"

namespace tercet::impl {

// A thread takes about a dozen samples. But where rows do not start on a sector of memory, tiles
// share sectors, which leave the cache half written if a tile takes long.
inline int squares_for(const Sampling& sampling, int element_bytes) {
  const bool shares_sectors =
      element_bytes > 1 && sampling.grid_width * std::int64_t{element_bytes} % 32 != 0;
  return std::clamp(12 / sampling.channels, 1, shares_sectors ? 2 : 4);
}

// Threads take few channels, so that those that run together work on few planes. Narrow dtypes,
// cubics and tiny planes have more to repay.
inline SamplePlan plan_for_planes(const View& images, const Sampling& sampling) {
  const auto element_bytes = static_cast<int>(size_of(images.dtype));
  const int points = point_count(sampling);
  const int group = element_bytes < 4 || sampling.taps == 4 || points < kTileThreads / 2 ? 16 : 8;
  // One tap gains less from a square than its samples lose by not lying in a row.
  const bool is_folded = sampling.taps == 1 && sampling.grid_width < 128;
  SamplePlan plan{};
  plan.tiles = plan_tiles(
      images.shape[0], (sampling.channels - 1) / group + 1, is_folded ? 1 : sampling.grid_height,
      is_folded ? points : sampling.grid_width, squares_for(sampling, element_bytes));
  plan.group = group;
  return plan;
}

inline SamplePlan plan_for_pixels(const View& images, const Sampling& sampling) {
  const int lanes = (sampling.channels - 1) / kFewChannels + 1;
  const int squares =
      lanes > 1 ? 4 : squares_for(sampling, static_cast<int>(size_of(images.dtype)));
  const bool is_packed = sampling.channels % kFewChannels == 0 && images.offset % kFewChannels == 0;
  SamplePlan plan{};
  plan.tiles =
      plan_tiles(images.shape[0], 1, sampling.grid_height, sampling.grid_width * lanes, squares);
  plan.by_lanes = divider_of(lanes);
  plan.is_packed = is_packed ? 1 : 0;
  return plan;
}

// Calls start(plan, groups) for each launch. A group takes one tile, because a loop over tiles
// costs the kernel so many registers that fewer threads would run at once.
template <class Start>
void for_each_launch(SamplePlan plan, const View& maps, const Start& start) {
  constexpr std::int64_t kMostGroups = 1 << 20;  // No backend cuts such a launch short.
  plan.is_narrow = size_of(maps.dtype) == 2 ? 1 : 0;
  for (std::int64_t first = 0; first < plan.tiles.count; first += kMostGroups) {
    const Division plane = divide(first, plan.tiles.by_tiles);
    const Division image = divide(plane.quotient, plan.tiles.by_groups);
    plan.first_image = image.quotient;
    plan.first_group = static_cast<int>(image.remainder);
    plan.first_tile = static_cast<int>(plane.remainder);
    start(plan, std::min(plan.tiles.count - first, kMostGroups));
  }
}

}  // namespace tercet::impl
