#pragma once

#include <algorithm>
#include <cstdint>

#include "backend/launch.hpp"
#include "backend/portable/match_plan.h"
#include "base/arithmetic.hpp"

namespace tercet::impl {

// Tasks that fill the largest GPU a few times over.
inline constexpr std::int64_t kEnoughMatchTasks = 4096;

inline int chunks_in_row(const View& descriptors) {
  return static_cast<int>(descriptors.shape[1] * size_of(descriptors.dtype) / kChunkBytes);
}

inline MatchPlan plan_match(const View& queries, const View& candidates, int tile_queries,
                            std::int64_t wanted_tasks = kEnoughMatchTasks) {
  // A shorter part would not repay the loading of its queries.
  constexpr std::int64_t kShortestPart = 256;
  const std::int64_t tiles = divide_up(queries.shape[0], tile_queries), count = candidates.shape[0];
  const std::int64_t share = divide_up(count, divide_up(wanted_tasks, tiles));
  const std::int64_t part = round_up(std::max(share, kShortestPart), kMatchTile);
  return {.queries = static_cast<int>(queries.shape[0]),
          .candidates = static_cast<int>(count),
          .chunks = chunks_in_row(queries),
          .tile_queries = tile_queries,
          .tiles = static_cast<int>(tiles),
          .part_candidates = static_cast<int>(part),
          .parts = static_cast<int>(divide_up(count, part))};
}

// Calls search(found), and then merge(found, parts, merged, count) until `nearest` is written.
template <class Search, class Merge>
void search_in_parts(Launch& launch, const MatchPlan& plan, const View& nearest,
                     const Search& search, const Merge& merge) {
  const auto list_for = [&](int parts) {
    return parts == 1 ? nearest
                      : launch.scratch({parts, plan.queries, nearest.shape[-1]}, nearest.dtype);
  };
  View found = list_for(plan.parts);
  search(found);
  for (int parts = plan.parts; parts > 1;) {
    const auto fewer = static_cast<int>(divide_up(parts, kMergedParts));
    const View merged = list_for(fewer);
    merge(found, parts, merged, fewer * plan.queries);
    found = merged;
    parts = fewer;
  }
}

}  // namespace tercet::impl
