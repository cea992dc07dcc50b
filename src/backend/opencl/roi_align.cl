// A group takes a tile of one box's bins and channels; see backend/portable/roi_align_group.h.
#include "backend/opencl/element.h"
#include "backend/portable/roi_align_group.h"

KERNEL align_boxes(IN(T, features), IN(Real, boxes), OUT(T, values), RoiRule rule, RoiPlan plan) {
  SEEK(features), SEEK(boxes), SEEK(values);
  local Shared shared;
  FOR_EACH_GROUP(task, plan.task_count) {
    align_tile(features, boxes, values, rule, plan, task, &shared);
  }
}
