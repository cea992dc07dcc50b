// Tiles of pixels gather from the boxes that touch them; see backend/portable/roi_backward_plan.h.
#include "backend/opencl/kernel.h"
#include "backend/portable/roi_backward_group.h"

// Every step takes the same arguments.
#define PARAMETERS                                                                         \
  IN(Real, grad), IN(Real, boxes), OUT(char, result), OUT(int, marks), OUT(long, extents), \
      OUT(long, owners), OUT(Real, partials), RoiRule rule, RoiGatherPlan plan

#define UNPACK(arrays)                                                                           \
  SEEK(grad), SEEK(boxes), SEEK_RESULT(result, plan.format);                                     \
  SEEK(marks), SEEK(extents), SEEK(owners), SEEK(partials);                                      \
  global RoiTotals* totals = (global RoiTotals*)marks;                                           \
  const Arrays arrays = {                                                                        \
      grad,   boxes,   result, totals, (global RoiTile*)(totals + 1), (global RoiPatch*)extents, \
      owners, partials}

KERNEL mark_all_tiles(PARAMETERS) {
  UNPACK(arrays);
  FOR_EACH_ITEM(item, (long)plan.pieces * kPieceTeam) mark_tiles(arrays, rule, plan, item);
}

KERNEL cut_tiles(PARAMETERS) {
  UNPACK(arrays);
  FOR_EACH_ITEM(tile, plan.tiles) cut_tile(arrays, plan, tile);
}

KERNEL gather_tiles(PARAMETERS) {
  UNPACK(arrays);
  local Shared shared;
  const long tasks = gather_task_count(arrays, plan);
  FOR_EACH_GROUP(task, tasks) gather_tile(arrays, rule, plan, task, &shared);
}

KERNEL add_all_slices(PARAMETERS) {
  UNPACK(arrays);
  FOR_EACH_GROUP(task, (long)totals->slots * plan.shape.channels) add_slices(arrays, plan, task);
}
