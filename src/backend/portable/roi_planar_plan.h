// How a GPU shares out ROI pooling of a few large planes.
#pragma once

#include "backend/portable/divider.h"
#include "backend/portable/roi.h"

TERCET_NAMESPACE_BEGIN

// This many items share each output.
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

// The pixels of one bin.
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

TERCET_NAMESPACE_END
