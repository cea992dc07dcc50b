// How a GPU shares out ROI pooling.
#pragma once

#include "backend/portable/divider.h"
#include "backend/portable/roi.h"

TERCET_NAMESPACE_BEGIN

// A task is one box, kRoiLanes packs of channels and up to kRoiBins bins.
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

// In planar features, this many items share each output.
enum { kRoiTeam = 32 };

TERCET_STRUCT(RoiPlanarPlan) {
  RoiShape shape;
  Divider by_channels, by_bins, by_bin_columns;
  int64_t outputs;
};

TERCET_FUNCTION RoiPlanarPlan plan_planar_roi(RoiShape shape, int64_t boxes) {
  const int64_t bins = (int64_t)shape.bin_rows * shape.bin_columns;
  const RoiPlanarPlan plan = {shape, divider_of(shape.channels), divider_of(bins),
                              divider_of(shape.bin_columns), boxes * shape.channels * bins};
  return plan;
}

// The pixels of one bin, worked out once for all channels.
TERCET_STRUCT(RoiBin) {
  int64_t image_start;  // In pixels.
  int first;            // -1 if the bin is empty.
  int width;
  int area;
};

TERCET_REAL_FUNCTION RoiBin place_bin(RoiShape shape, Divider by_bin_columns,
                                      TERCET_GLOBAL const Real* box, Real scale, int bin) {
  const int64_t image = roi_image(box, shape.batch);
  const int row = quotient_of(bin, by_bin_columns);
  const Range rows = roi_bin(roi_span(box[2], box[4], scale, shape.bin_rows), row, shape.height);
  const Range columns = roi_bin(roi_span(box[1], box[3], scale, shape.bin_columns),
                                bin - row * shape.bin_columns, shape.width);
  const int width = columns.end - columns.begin;
  const int area = image < 0 ? 0 : (rows.end - rows.begin) * width;
  const RoiBin placed = {image * shape.height * shape.width,
                         area > 0 ? rows.begin * shape.width + columns.begin : -1, width, area};
  return placed;
}

// From a task's tile of [channel, bins] to the output, which has all of the box's bins. Usually
// those are the same.
TERCET_FUNCTION int64_t roi_output_offset(int slot, int bins, int bin_count) {
  return bins == bin_count ? slot : slot + (int64_t)(slot / bins) * (bin_count - bins);
}

TERCET_NAMESPACE_END
