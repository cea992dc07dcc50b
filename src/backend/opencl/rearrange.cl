// A group takes a tile, as portable/rearrange_plan.h describes.
#include "backend/opencl/kernel.h"
#include "backend/portable/rearrange_group.h"

// The plan has the views' offsets.
KERNEL rearrange_tiles(global const Word* restrict source, global Word* restrict target,
                       RearrangePlan plan) {
  local uint4 stage[kStageUnits];
  FOR_EACH_GROUP(tile, plan.tile_count) rearrange_tile(source, target, &plan, tile, stage);
}
