// Plans for the resizing of a GPU.
#pragma once

#include <algorithm>

#include "backend/portable/resize_plan.h"
#include "backend/resize.hpp"
#include "base/arithmetic.hpp"

namespace tercet::impl {

// Room for the tables, and the plan that fills it. `across` may be left out.
struct ResizeTables {
  ResizeTables(Launch& launch, DType pixel, const ResizeAxis& down, const ResizeAxis& across = {})
      : plan{down,
             across,
             divider_of(down.taps),
             divider_of(std::max(across.bands.count, 1)),
             weight_count(down),
             weight_count(down) + weight_count(across)},
        firsts(launch.scratch({down.bands.count + across.bands.count}, DType::int32)),
        weights(launch.scratch({plan.weights}, real_for(pixel))) {}

  static std::int64_t weight_count(const ResizeAxis& axis) {
    return std::int64_t{axis.bands.count} * axis.taps;
  }

  ResizeTablePlan plan;
  View firsts, weights;
};

inline ResizeTilePlan plan_resize_tiles(std::int64_t planes, const ResizeAxis& down,
                                        const ResizeAxis& across) {
  // Narrow strips leave room for more bundles, whose source rows overlap. Wide ones spend less on
  // the columns that they share with their neighbours.
  constexpr std::int64_t kLeastSpan = 256, kStoreWidth = 32, kMostItems = 4096, kEnoughTiles = 512;
  const std::int64_t width = across.bands.count, lines = planes * down.bands.count;
  const std::int64_t span = std::clamp<std::int64_t>(8 * across.taps, kLeastSpan, kResizeSlots);
  const std::int64_t widest = std::min(positions_within(across, span), kMostItems);
  const std::int64_t step = widest >= 2 * kStoreWidth && widest < width ? kStoreWidth : 1;
  const std::int64_t strips = divide_up(width, widest / step * step);
  const std::int64_t strip_width = round_up(divide_up(width, strips), step);
  const std::int64_t fillers = divide_up(source_span(across, strip_width), kResizeColumns);

  const std::int64_t all_bundles = divide_up(lines, kResizeLines);
  const std::int64_t most_bundles =
      std::min(kResizeSlots / (fillers * kResizeColumns), kMostItems / strip_width);
  const std::int64_t bundles =
      std::clamp<std::int64_t>(all_bundles * strips / kEnoughTiles, 1, most_bundles);
  return {.by_strips = divider_of(strips),
          .by_height = divider_of(down.bands.count),
          .by_strip_width = divider_of(strip_width),
          .by_fillers = divider_of(fillers),
          .lines = lines,
          .tiles = divide_up(all_bundles, bundles) * strips,
          .source_height = down.bands.length,
          .source_width = across.bands.length,
          .width = across.bands.count,
          .down_taps = down.taps,
          .across_taps = across.taps,
          .bundles = static_cast<int>(bundles)};
}

inline ResizePartPlan plan_resize_parts(const View& target, const ResizeAxis& axis) {
  return {.by_inner = divider_of(target.shape[3]),
          .by_parts = divider_of(target.shape[2]),
          .by_positions = divider_of(target.shape[1]),
          .threads = target.size(),
          .length = axis.bands.length,
          .taps = axis.taps};
}

}  // namespace tercet::impl
