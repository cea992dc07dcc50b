// Plans for the resizing of a GPU.
#pragma once

#include <algorithm>
#include <bit>
#include <numeric>

#include "backend/portable/resize_plan.h"
#include "backend/resize.hpp"
#include "base/arithmetic.hpp"

namespace tercet::impl {

// The size of as few equal parts as stay within `most`, in whole warps if they are long.
inline std::int64_t even_share(std::int64_t count, std::int64_t most) {
  constexpr std::int64_t kStoreWidth = 32;
  const std::int64_t step = most >= 2 * kStoreWidth && most < count ? kStoreWidth : 1;
  return round_up(divide_up(count, divide_up(count, most / step * step)), step);
}

// Enough channels to fill sectors of memory, and few enough to leave room for several bands.
inline std::int64_t channels_in_slice(const View& source, const ResizeAxis& across,
                                      std::int64_t slots) {
  constexpr std::int64_t kFewest = 8, kMost = 32;
  const std::int64_t roomy = slots / std::min(4 * across.taps, across.bands.length);
  const std::int64_t most = std::min(std::clamp(roomy, kFewest, kMost), slots / across.taps);
  const std::int64_t channels = source.shape[3];
  return channels <= most ? channels : std::bit_floor(static_cast<std::uint64_t>(most));
}

struct ResizeStrip {
  std::int64_t width;
  std::int64_t pixels;  // Of the source.
  bool has_gaps;
};

// Narrow strips need fewer weights. Wide ones spend less on the columns that neighbours share.
inline ResizeStrip plan_strip(const ResizeAxis& across, std::int64_t slice, std::int64_t slots,
                              std::int64_t room_for_weights) {
  constexpr std::int64_t kLeastSlots = 128, kLeastBands = 8;
  const bool has_gaps = across.bands.slope > across.taps * across.bands.by.divisor;
  const std::int64_t span =
      std::min(std::max(kLeastBands * across.taps, kLeastSlots / slice), slots / slice);
  const std::int64_t width = even_share(
      across.bands.count, std::min({has_gaps ? span / across.taps : positions_within(across, span),
                                    room_for_weights / across.taps, std::int64_t{kResizeColumns}}));
  return {width, has_gaps ? width * across.taps : source_span(across, width), has_gaps};
}

// How many images to take as one, if each by itself would leave many lines of its bundles empty.
inline int stacked_images(const View& source, const View& target) {
  const std::int64_t images = source.shape[0], height = target.shape[1];
  const std::int64_t stack = std::gcd(images, kResizeLines / std::gcd(height, int{kResizeLines}));
  const bool fits = std::max(source.size(), target.size()) / images <= INT32_MAX / stack;
  return fits && 3 * round_up(height, kResizeLines) >= 4 * height ? static_cast<int>(stack) : 1;
}

inline ResizeTilePlan plan_resize_tiles(const View& source, const View& target,
                                        const ResizeAxis& down, const ResizeAxis& across) {
  const auto channels = static_cast<int>(source.shape[3]), stack = stacked_images(source, target);
  const int height = stack * down.bands.count;
  const int source_pitch = across.bands.length * channels,
            target_pitch = across.bands.count * channels;
  const int source_size = stack * down.bands.length * source_pitch,
            target_size = height * target_pitch;
  const std::int64_t images = source.shape[0] / stack, real_size = size_of(real_for(source.dtype));
  const std::int64_t slots = kResizeSlotBytes / (kResizeLines * real_size);
  const std::int64_t slice = channels_in_slice(source, across, slots),
                     slices = divide_up(channels, slice);
  const ResizeStrip strip =
      plan_strip(across, slice, slots, kResizeWeightBytes / real_size - kResizeRowWeights);
  const std::int64_t strips = divide_up(across.bands.count, strip.width);

  // A tile grows to fill the slots once there are tiles for the whole device, and then to make more
  // use of its weights once there are enough to even out.
  constexpr std::int64_t kTilesAtOnce = 512, kEnoughTiles = 1024, kMostSteps = 16;
  const std::int64_t image_bundles = divide_up(height, kResizeLines);
  const std::int64_t all_bundles = images * image_bundles * strips * slices;
  const std::int64_t at_once =
      std::min(divide_up(all_bundles, kTilesAtOnce), slots / (strip.pixels * slice));
  const std::int64_t bundles =
      at_once * std::clamp<std::int64_t>(all_bundles / at_once / kEnoughTiles, 1, kMostSteps);
  const std::int64_t most_rows = least(kResizeRows, kResizeRowWeights / down.taps);
  const std::int64_t band = even_share(image_bundles, std::min(bundles, most_rows / kResizeLines));
  const std::int64_t bands = divide_up(image_bundles, band);
  const std::int64_t tile_images =
      std::min<std::int64_t>(bundles / band, INT32_MAX / std::max(source_size, target_size));
  return {.down = down,
          .across = across,
          .by_slices = divider_of(slices),
          .by_strips = divider_of(strips),
          .by_bands = divider_of(bands),
          .by_slice = divider_of(slice),
          .by_band = divider_of(band),
          .by_slots = divider_of(strip.pixels * slice),
          .by_outputs = divider_of(strip.width * slice),
          .by_run = divider_of(strip.has_gaps ? across.taps : strip.pixels),
          .by_rows = divider_of(down.bands.count),
          .images = images,
          .tiles = divide_up(images, tile_images) * bands * strips * slices,
          .height = height,
          .channels = channels,
          .strip_width = static_cast<int>(strip.width),
          .source_pitch = source_pitch,
          .source_size = source_size,
          .target_pitch = target_pitch,
          .target_size = target_size,
          .tile_images = static_cast<int>(tile_images),
          .bundles_at_once = static_cast<int>(at_once),
          .has_gaps = strip.has_gaps ? 1 : 0};
}

// Shows the channels of both images as the widest words that they can be moved in.
inline void widen_words(View& source, View& target) {
  const std::int64_t bytes = source.shape[3] * size_of(source.dtype);
  const std::int64_t misfit = bytes | source.byte_offset() | target.byte_offset();
  for (const DType word : {DType::complex128, DType::uint64, DType::uint32, DType::uint16}) {
    if (misfit % size_of(word) != 0) continue;
    for (View* view : {&source, &target}) {
      *view = {view->memory,
               view->byte_offset() / size_of(word),
               word,
               view->shape.replace_last(1, {bytes / size_of(word)}),
               {}};
    }
    return;
  }
}

inline ResizePickPlan plan_resize_picks(const View& target, const ResizeAxis& down,
                                        const ResizeAxis& across) {
  // Where writing takes the time, small tiles keep it in order. Elsewhere large ones cost less.
  constexpr std::int64_t kEnoughTiles = 512, kWidest = 512;
  const bool mostly_writes = size_of(target.dtype) >= 4 && down.bands.count > down.bands.length;
  const std::int64_t most_items = mostly_writes ? 256 : 2048;
  const std::int64_t width = target.shape[2] * target.shape[3];
  const std::int64_t lines = target.shape[0] * target.shape[1];
  const std::int64_t strip_width = even_share(width, std::min(most_items, kWidest));
  const std::int64_t strips = divide_up(width, strip_width);
  const std::int64_t bundles =
      std::clamp<std::int64_t>(lines / kResizeLines * strips / kEnoughTiles, 1,
                               std::min<std::int64_t>(most_items / strip_width, kPickedBundles));
  return {.down = down.bands,
          .across = across.bands,
          .by_height = divider_of(target.shape[1]),
          .by_channels = divider_of(target.shape[3]),
          .by_strips = divider_of(strips),
          .by_strip_width = divider_of(strip_width),
          .lines = lines,
          .tiles = divide_up(lines, bundles * kResizeLines) * strips,
          .bundles = static_cast<int>(bundles)};
}

inline ResizeSumPlan plan_resize_sums(const View& target, const ResizeAxis& axis, int most_runs,
                                      int group) {
  constexpr std::int64_t kShortestRun = 16, kEnoughTasks = 4096, kMostRounds = 8;
  const std::int64_t inner = target.shape[3], columns = target.shape[0] * inner;
  const std::int64_t chunks = target.shape[1] * target.shape[2];
  const auto runs = static_cast<int>(std::bit_floor(static_cast<std::uint64_t>(
      std::clamp<std::int64_t>(axis.taps / kShortestRun, 1, most_runs))));
  const std::int64_t teams = group / runs;
  const std::int64_t rounds =
      is_mean(axis) ? 1
                    : std::clamp<std::int64_t>(columns * chunks / teams / kEnoughTasks, 1,
                                               std::min(kMostRounds, divide_up(columns, teams)));
  const std::int64_t padded = is_mean(axis) ? columns : round_up(columns, teams * rounds);
  return {.axis = axis,
          .by_padded_columns = divider_of(padded),
          .by_chunks = divider_of(target.shape[2]),
          .by_inner = divider_of(inner),
          .by_neighbours = divider_of(inner == 1 ? runs : teams),
          .columns = columns,
          .tasks = divide_up(padded * chunks, teams * rounds),
          .chunk = most_runs * kMostResizeTaps,
          .runs = runs,
          .rounds = static_cast<int>(rounds)};
}

}  // namespace tercet::impl
