// Sampling on a GPU: which thread takes which samples.
#pragma once

#include "backend/portable/sample_plan.h"

TERCET_NAMESPACE_BEGIN

TERCET_STRUCT(SamplePlan) {
  TilePlan tiles;       // Of points, or among interleaved pixels of each point's threads.
  Divider by_lanes;     // The threads of one point.
  int64_t first_image;  // A launch starts here, which spares its threads any wide division.
  int first_group, first_tile;
  int group;      // The channels that a thread takes.
  int is_packed;  // Whether it may load them at once.
  int is_narrow;  // Whether the grid is of a 16-bit dtype.
};

TERCET_FUNCTION TilePlace place_thread(SamplePlan plan, int block, int thread) {
  const int tile = plan.first_tile + block, planes = quotient_of(tile, plan.tiles.by_tiles);
  const int group = plan.first_group + planes, images = quotient_of(group, plan.tiles.by_groups);
  return place_in_plane(plan.tiles, plan.first_image + images,
                        group - images * (int)plan.tiles.by_groups.divisor,
                        tile - planes * (int)plan.tiles.by_tiles.divisor, thread);
}

TERCET_NAMESPACE_END
