// Bins add to tiles of sums in local memory; see backend/portable/roi_scatter_plan.h.
#include "backend/opencl/kernel.h"
#include "backend/portable/roi_scatter_group.h"

// Both steps take the same arguments.
#define PARAMETERS                                                                             \
  IN(Real, grad), IN(Real, boxes), IN(int, argmax), OUT(char, result), OUT(RoiReach, reaches), \
      OUT(Line, lines), OUT(Tap, taps), RoiRule rule, RoiScatterPlan plan

// Scratch has no offset.
#define UNPACK(arrays)                                                     \
  SEEK(grad), SEEK(boxes), SEEK(argmax), SEEK_RESULT(result, plan.format); \
  const Arrays arrays = {grad, boxes, argmax, result, reaches, lines, taps}

KERNEL place_lines(PARAMETERS) {
  UNPACK(arrays);
  FOR_EACH_ITEM(line, plan.line_count) place_line(arrays, rule, plan, line);
}

KERNEL scatter_tiles(PARAMETERS) {
  UNPACK(arrays);
  local Shared shared;
  FOR_EACH_GROUP(task, plan.task_count) scatter_tile(arrays, plan, task, &shared);
}
