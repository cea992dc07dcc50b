// How a search is shared out. A task is one tile of queries and one part of the candidates. There
// are several parts only if the queries alone would not fill the device.
#pragma once

#include "backend/portable/match.h"

TERCET_NAMESPACE_BEGIN

// A GPU's tile has at most this many queries, and a group that shares one at most this many items.
enum { kMatchTile = 64, kMatchGroup = 128 };

// One pass of the merge joins this many parts.
enum { kMergedParts = 32 };

TERCET_STRUCT(MatchPlan) {
  int queries, candidates;
  int chunks;  // In one descriptor.
  int tile_queries, tiles;
  int part_candidates, parts;
};

TERCET_STRUCT(MatchTask) {
  int first_query, query_count;
  int begin, end;  // Of the candidates.
  int64_t output;  // The place of the first query in [parts, queries].
};

// Neighbouring tasks read the same candidates.
TERCET_FUNCTION MatchTask match_task(MatchPlan plan, int index) {
  const int part = index / plan.tiles;
  const int first_query = (index - part * plan.tiles) * plan.tile_queries;
  const int begin = part * plan.part_candidates;
  const MatchTask task = {first_query, least(plan.tile_queries, plan.queries - first_query), begin,
                          begin + least(plan.part_candidates, plan.candidates - begin),
                          (int64_t)part * plan.queries + first_query};
  return task;
}

// One element of what a pass of the merge makes of [parts, queries].
TERCET_FUNCTION Nearest merge_parts_at(TERCET_GLOBAL const Nearest* found, int parts, int queries,
                                       int at) {
  const int first = at / queries * kMergedParts, query = at % queries;
  Nearest merged = nothing_near();
  for (int part = first; part < least(first + kMergedParts, parts); ++part) {
    merged = nearest_of_both(merged, found[part * queries + query]);
  }
  return merged;
}

TERCET_NAMESPACE_END
