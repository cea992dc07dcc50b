// Each kernel is one launch that makes its own weights. backend/portable/resize_group.h and
// resize_sum_group.h say how their work is laid out.
#include "backend/opencl/element.h"
#include "backend/portable/resize_group.h"
#include "backend/portable/resize_sum_group.h"

KERNEL resize_tiles(IN(From, source), OUT(To, target), ResizeTilePlan plan) {
  SEEK(source), SEEK(target);
  local Shared shared;
  FOR_EACH_GROUP(tile, plan.tiles) resize_tile(source, target, plan, tile, &shared);
}

KERNEL sum_long_bands(IN(From, source), OUT(To, target), ResizeSumPlan plan) {
  SEEK(source), SEEK(target);
  local SumShared shared;
  FOR_EACH_GROUP(task, plan.tasks) sum_chunks(source, target, plan, task, &shared);
}
