// The passes in which a GPU finds the gradients of sampling; see portable/sample_backward.h.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "backend/portable/sample_backward.h"
#include "backend/sample_backward.hpp"
#include "base/arithmetic.hpp"

namespace tercet::impl {

// What every pass is given. Lists and parts have no memory until tiles may have been put off.
struct BackwardWork : SampleGradients {
  Sampling sampling;
  BackwardPlan plan;
  View ledger{};  // int32
  View lists{};   // int32
  View parts{};   // As the maps.
};

// Groups that fill a large device once, and several times over.
inline constexpr std::int64_t kFewGroups = 1024;
inline constexpr std::int64_t kManyGroups = 6144;

inline Steps steps_of(const View& view, bool is_interleaved, int plane, int channels) {
  if (!is_interleaved) return {1, plane, 0};
  return {channels, 1, channels % kQuad == 0 && view.offset % kQuad == 0 ? 1 : 0};
}

inline BackwardPlan plan_backward(const SampleGradients& views, const Sampling& sampling) {
  const std::int64_t images = views.grad.shape[0];
  const int points = point_count(sampling), channels = sampling.channels;
  const int pixels = sampling.height * sampling.width;
  const std::int64_t quads = divide_up(channels, kQuad);

  // Items share a point if its channels lie side by side, or if points are few.
  const std::int64_t part_quads = divide_up(quads, kMostLanes);
  const std::int64_t all_points = images * points;
  const bool is_shared =
      sampling.taps > 1 && (views.are_images_interleaved || all_points < 8 * kManyGroups);
  const auto lanes = static_cast<int>(
      is_shared ? std::bit_ceil(static_cast<unsigned>(divide_up(quads, part_quads))) : 1);
  const auto items = static_cast<int>(std::bit_floor(static_cast<unsigned>(
      std::clamp<std::int64_t>(2 * all_points * lanes / kManyGroups, kBackwardGroup,
                               lanes > 1 ? int{kMostShares} : kPatchSide * kPatchSide))));
  const int patch_width = std::min(items, points) / lanes >= 512 ? kPatchSide : kPatchRun;
  const int patch_height = std::min<int>(items / lanes / patch_width, kPatchSide);
  const bool is_thin = std::min(sampling.grid_height, sampling.grid_width) < kPatchRun;
  const int pitch = is_thin ? kPatchRun : sampling.grid_width;
  const std::int64_t patches_across = divide_up(pitch, patch_width);
  const std::int64_t patches = patches_across * divide_up(divide_up(points, pitch), patch_height);

  const std::int64_t tiles_across = divide_up(sampling.width, kPixelSide);
  const std::int64_t tiles = tiles_across * divide_up(sampling.height, kPixelSide);
  const std::int64_t series_step = views.is_grad_interleaved ? 8 * kQuad : kQuad;
  const std::int64_t series_channels =
      round_up(divide_up(channels, divide_up(kManyGroups, images * tiles)), series_step);

  // Each block has a cursor for each tile, and they should take no more memory than the list.
  const std::int64_t block_length = divide_up(
      points, std::clamp<std::int64_t>(points / std::max<std::int64_t>(tiles, 1024), 1,
                                       std::min<std::int64_t>(divide_up(kFewGroups, images), 256)));
  const std::int64_t blocks = divide_up(points, block_length);
  return {.by_patches = divider_of(patches),
          .by_patches_across = divider_of(patches_across),
          .by_tiles = divider_of(tiles),
          .by_tiles_across = divider_of(tiles_across),
          .by_series = divider_of(divide_up(sampling.channels, series_channels)),
          .by_blocks = divider_of(blocks),
          .patches = images * patches,
          .tiles = images * tiles,
          .blocks = images * blocks,
          .pitch = pitch,
          .rows = static_cast<int>(divide_up(points, pitch)),
          .patch_width = patch_width,
          .patch_height = patch_height,
          .turn_rows = kBackwardGroup / lanes / patch_width,
          .part_channels = static_cast<int>(kQuad * part_quads),
          .lane_channels = lanes > 1 ? static_cast<int>(kQuad * part_quads) : channels,
          .lane_shift = std::countr_zero(static_cast<unsigned>(lanes)),
          .grad = steps_of(views.grad, views.is_grad_interleaved, points, channels),
          .images = steps_of(views.images, views.are_images_interleaved, pixels, channels),
          .grad_images = steps_of(views.grad_images, views.is_grad_interleaved, pixels, channels),
          .series_channels = static_cast<int>(series_channels),
          .block_length = static_cast<int>(block_length),
          .longest_scan = static_cast<int>(std::clamp<std::int64_t>(
              4 * std::int64_t{points} / tiles, kSliceLength, 0x7FFFFFFF))};
}

// `passes` launches the kernels. Each is told how many groups to start.
template <class Passes>
void run_backward(Launch& launch, const SampleGradients& views, const Sampling& sampling,
                  const Passes& passes) {
  const std::int64_t images = views.grad.shape[0];
  BackwardWork work{views, sampling, plan_backward(views, sampling)};
  const BackwardPlan& plan = work.plan;
  const bool finds_image = views.grad_images.memory != nullptr;
  if (finds_image) {
    work.ledger = launch.scratch({ledger_size(images, plan)}, DType::int32);
    launch.queue().fill_zero(work.ledger);
  }
  passes.survey_patches(plan.patches, work);
  if (!finds_image) return;
  passes.gather_tiles(plan.tiles * plan.by_series.divisor, work, /*is_late=*/false);
  const std::int64_t whole_grid = std::int64_t{plan.rows} * plan.pitch;
  if (whole_grid <= kSliceLength) return;

  // Only the device knows whether a tile was put off. If none was, the rest return at once, so they
  // get no more groups than fill a large device.
  const auto few = [](std::int64_t groups) {
    return std::clamp<std::int64_t>(groups, 1, kFewGroups);
  };
  const std::int64_t parts = most_parts(images, sampling), slices = plan.tiles + parts;
  work.lists = launch.scratch({lists_size(slices, plan)}, DType::int32);
  work.parts = launch.scratch({parts, sampling.channels, kTilePixels}, views.maps.dtype);
  if (whole_grid > plan.longest_scan) {
    passes.sort_blocks(few(plan.blocks), work, /*is_counting=*/true);
    passes.place_bins(few(divide_up(plan.tiles, kBackwardGroup)), work);
  }
  passes.sort_blocks(few(plan.blocks), work, /*is_counting=*/false);
  passes.gather_tiles(few(slices * plan.by_series.divisor), work, /*is_late=*/true);
  passes.add_slices(few(parts * sampling.channels), work);
}

}  // namespace tercet::impl
