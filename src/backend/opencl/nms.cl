// Boxes are compared side by side, and settled by one group; see backend/portable/nms_plan.h.
#include "backend/opencl/kernel.h"
#include "backend/portable/nms_group.h"

// Both steps take the same arguments.
#define PARAMETERS                                                                            \
  IN(Real, boxes), IN(long, classes), IN(long, order), OUT(long, kept), OUT(int, kept_count), \
      OUT(int, is_dropped), OUT(uint, overlaps), NmsRound turn, Real threshold

#define UNPACK(arrays)                                 \
  SEEK(boxes), SEEK(classes), SEEK(order), SEEK(kept); \
  SEEK(kept_count), SEEK(is_dropped), SEEK(overlaps);  \
  const Arrays arrays = {boxes, classes, order, kept, kept_count, is_dropped, overlaps}

KERNEL compare(PARAMETERS) {
  UNPACK(arrays);
  local Box rivals[32];
  const long tasks = nms_task_count(turn, *kept_count, GROUP);
  FOR_EACH_GROUP(task, tasks) compare_boxes(arrays, turn, threshold, task, rivals);
}

KERNEL settle(PARAMETERS) {
  UNPACK(arrays);
  local Shared shared;
  settle_round(arrays, turn, &shared);
}
