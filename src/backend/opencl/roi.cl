// A group takes a tile of one box's bins and channels; see backend/portable/roi_pool_group.h. For a
// few large planes, see backend/portable/roi_planar_group.h.
#include "backend/opencl/element.h"

// Boxes have a precision of their own.
#define Real Coordinate
#include "backend/portable/roi_planar_plan.h"
#undef Real

#include "backend/portable/roi_planar_group.h"
#include "backend/portable/roi_pool_group.h"

KERNEL pool_boxes(IN(T, features), IN(Coordinate, boxes), OUT(T, values), OUT(int, argmax),
                  RoiPlan plan, Coordinate scale) {
  SEEK(features), SEEK(boxes), SEEK(values), SEEK(argmax);
  local Shared shared;
  FOR_EACH_GROUP(task, plan.task_count) {
    pool_tile(features, boxes, values, argmax, plan, scale, task, &shared);
  }
}

KERNEL pool_planes(IN(T, features), IN(Coordinate, boxes), OUT(T, values), OUT(int, argmax),
                   RoiPlanarPlan plan, Coordinate scale) {
  SEEK(features), SEEK(boxes), SEEK(values), SEEK(argmax);
  local Maximum maxima[GROUP];
  FOR_EACH_GROUP(task, (plan.outputs - 1) / kTeams + 1) {
    pool_outputs(features, boxes, values, argmax, plan, scale, task, maxima);
  }
}
