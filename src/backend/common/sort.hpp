// The passes of a GPU's merge sort. backend/portable/sort_group.h says what happens in each.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <utility>

#include "backend/portable/sort_plan.h"
#include "backend/sort.hpp"
#include "base/arithmetic.hpp"

namespace tercet::impl {

// Narrow keys are widened, to be as wide as the positions beside them.
constexpr DType entry_key_for(DType dtype) {
  return size_of(dtype) == 8 ? DType::uint64 : DType::uint32;
}

// The same view from a later row on, or a null one for an output that is not wanted.
inline View from_row(const std::optional<View>& view, std::int64_t row) {
  if (!view) return {};
  View rest = *view;
  rest.offset += row * rest.shape[1];
  rest.shape[0] -= row;
  return rest;
}

// How many items find_least_keys takes.
inline std::int64_t least_key_items(const View& keys, const Chunking& chunking) {
  return keys.size() << (chunking.shift - kLeastChunkShift);
}

struct MergePass {
  MergePlan plan;
  int tiles;
  int run;  // The length of the sorted runs in `source`.
  View x, values, indices;
  View splits, source;
  View target;  // Null in the last pass, which writes the values and indices.
};

// For rows that are too short for a radix sort. Calls sort_tiles(pass), and then merge_tiles(pass)
// until they are sorted.
template <class SortTiles, class MergeTiles>
void merge_sort(Launch& launch, const SortViews& views, Ordering ordering, int group_size,
                const SortTiles& sort_tiles, const MergeTiles& merge_tiles) {
  // Rows go a slab at a time, which bounds both the kernels' indices and the scratch memory.
  constexpr std::int64_t kLeastSlabEntries = 1 << 16, kMostSlabEntries = 1 << 25;
  const DType key = entry_key_for(views.x.dtype);
  const std::int64_t tile = group_size * kEntryBytesPerItem / (2 * size_of(key));
  const std::int64_t slot =
      std::min<std::int64_t>(std::bit_ceil<std::uint64_t>(views.length()), tile);
  const std::int64_t padded_length = round_up(views.length(), slot);
  const std::int64_t affordable =
      padded_length > tile ? 5 * views.x.bytes() / (8 * size_of(key)) : kMostSlabEntries;
  const std::int64_t slab = std::min(
      std::clamp(affordable, kLeastSlabEntries, kMostSlabEntries) / padded_length, views.rows());

  MergePass pass{};
  pass.plan.ordering = ordering;
  pass.plan.padded_length = divider_of(padded_length);
  pass.plan.length = static_cast<int>(views.length());
  pass.plan.kept = static_cast<int>(views.kept());
  pass.plan.slot = static_cast<int>(slot);
  View front{}, back{};
  if (padded_length > tile) {
    front = launch.scratch({slab * padded_length, 2}, key);
    pass.splits = launch.scratch({slab * padded_length / tile}, DType::int32);
  }
  if (padded_length > 2 * tile) back = launch.scratch(front.shape, key);

  for (std::int64_t row = 0; row < views.rows(); row += slab) {
    pass.plan.rows = static_cast<int>(std::min(slab, views.rows() - row));
    pass.tiles = static_cast<int>(divide_up(pass.plan.rows * padded_length, tile));
    pass.x = from_row(views.x, row);
    pass.values = from_row(views.values, row);
    pass.indices = from_row(views.indices, row);
    View filled = front, spare = back;
    pass.target = filled;
    sort_tiles(pass);
    for (std::int64_t run = tile; run < padded_length; run *= 2) {
      pass.run = static_cast<int>(run);
      pass.source = filled;
      pass.target = 2 * run < padded_length ? spare : View{};
      merge_tiles(pass);
      std::swap(filled, spare);
    }
  }
}

}  // namespace tercet::impl
