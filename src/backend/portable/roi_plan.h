// How a GPU shares out ROI pooling.
#pragma once

#include "backend/portable/divider.h"
#include "backend/portable/roi.h"

TERCET_NAMESPACE_BEGIN

// A task is one box, kRoiLanes packs of channels and up to kRoiBins bins. The number of bins is
// odd, which spreads the channels of the task's tile over the banks of shared memory.
enum { kRoiLanes = 16, kRoiBins = 49 };

TERCET_STRUCT(RoiPlan) {
  RoiShape shape;
  Divider by_bin_groups;
  Divider by_channel_groups;
  Divider by_bin_columns;
  int64_t task_count;
};

TERCET_STRUCT(RoiTask) {
  int64_t box;
  int first_channel, first_bin;
};

TERCET_FUNCTION RoiPlan plan_roi(RoiShape shape, int64_t boxes, int pack) {
  const int64_t bin_groups = (shape.bin_rows * shape.bin_columns - 1) / kRoiBins + 1;
  const int64_t channel_groups = (shape.channels - 1) / (kRoiLanes * pack) + 1;
  const RoiPlan plan = {shape, divider_of(bin_groups), divider_of(channel_groups),
                        divider_of(shape.bin_columns), boxes * channel_groups * bin_groups};
  return plan;
}

TERCET_FUNCTION RoiTask roi_task(RoiPlan plan, int64_t index, int pack) {
  const Division bins = divide(index, plan.by_bin_groups);
  const Division channels = divide(bins.quotient, plan.by_channel_groups);
  const RoiTask task = {channels.quotient, (int)channels.remainder * kRoiLanes * pack,
                        (int)bins.remainder * kRoiBins};
  return task;
}

TERCET_NAMESPACE_END
