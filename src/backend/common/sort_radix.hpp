// The passes of a GPU's radix sort. backend/portable/sort_radix_group.h says what happens in each.
#pragma once

#include <array>
#include <cstdint>

#include "backend/common/scan.hpp"
#include "backend/portable/sort_plan.h"
#include "backend/sort.hpp"
#include "base/arithmetic.hpp"

namespace tercet::impl {

// From here on, a pass for each byte costs less than one for each doubling of a merge.
inline bool suits_radix_sort(const SortViews& views) { return views.length() >= 1 << 15; }

// The words that an item holds. Large tiles write long runs, and this much local memory has to hold
// their positions too. An odd number keeps the items in different banks.
constexpr int radix_words_per_item(std::int64_t word_size, std::int64_t local_bytes) {
  const int narrow = local_bytes >= 48 << 10 ? 21 : 15;
  return word_size < 8 ? narrow : (narrow / 2) | 1;
}

// Null where they are not wanted.
struct RadixLists {
  View words, positions, indices;
};

struct RadixPass {
  RadixPlan plan;
  RadixLists source, target;
  View counts, sums;
};

// Passes take turns to write two sets of lists. The last one reads the first set, so the second may
// lie in outputs that have room for whole rows.
inline std::array<RadixLists, 2> radix_lists(Launch& launch, const SortViews& views) {
  const View& x = views.x;
  const std::int64_t passes = size_of(x.dtype);
  std::array<RadixLists, 2> lists{};
  if (passes > 2 && views.kept() == views.length()) {
    if (views.values) lists[1].words = *views.values;
    if (views.indices) {
      lists[1].positions = {views.indices->memory, 2 * views.indices->offset, DType::uint32,
                            x.shape, x.strides};
    }
    if (!views.values && passes == 4) {
      lists[1].words = lists[1].positions;
      lists[1].words.offset += x.size();
    }
  }
  for (int set = 0; set < 2 && set + 1 < passes; ++set) {
    View &words = lists[set].words, &positions = lists[set].positions;
    if (words.memory == nullptr) words = launch.scratch(x.shape, x.dtype);
    if (positions.memory == nullptr && views.indices) {
      positions = launch.scratch(x.shape, DType::uint32);
    }
  }
  return lists;
}

// Calls count_tiles(pass) and scatter_tiles(pass) for each byte, from the lowest up.
template <class CountTiles, class ScatterTiles>
void radix_sort(Launch& launch, const ReduceKernels& reduce, const ScanKernels& scan,
                const SortViews& views, Ordering ordering, int tile, const CountTiles& count_tiles,
                const ScatterTiles& scatter_tiles) {
  const std::int64_t bytes = size_of(views.x.dtype);
  const std::int64_t tiles = divide_up(views.length(), tile);
  const auto length = static_cast<int>(views.length());
  const std::array<RadixLists, 2> lists = radix_lists(launch, views);
  RadixPass pass{.plan = {ordering, divider_of(tiles), views.rows() * tiles, length, length, 0},
                 .source = {views.x, {}, {}},
                 .target = {},
                 .counts = launch.scratch({views.rows(), tiles, kRadix}, DType::int32),
                 .sums = launch.scratch({views.rows(), tiles, kRadix}, DType::int32)};
  for (std::int64_t left = bytes; left > 0; --left, pass.plan.shift += 8) {
    pass.target = lists[left % 2];
    if (left == 1) {
      pass.target = {views.values.value_or(View{}), {}, views.indices.value_or(View{})};
      pass.plan.kept = static_cast<int>(views.kept());
    }
    count_tiles(pass);
    scan_runs(launch, reduce, scan, pass.counts, pass.sums, {.state = DType::uint64});
    scatter_tiles(pass);
    pass.source = pass.target;
  }
}

}  // namespace tercet::impl
