// How a GPU shares out the backward pass of an ROI op whose bins each reach only a few pixels.
//
// A task is a tile of one image's pixels and channels, with a sum for each in local memory. The
// bins of the boxes that touch it add to those in fixed point, where order does not matter.
#pragma once

#include "backend/portable/roi_patch.h"

TERCET_NAMESPACE_BEGIN

enum {
  kScatterBytes = 48 << 10,  // Of a group's local memory, if the device has that much.
  kScatterBatch = 1024,      // The most boxes that are tried against a tile at a time.
  kScatterTaps = 4,          // The most along a side of a bin, in ROI align.
};

TERCET_STRUCT(RoiScatterPlan) {
  RoiShape shape;
  RoiTiling tiling;
  Divider by_channel_groups;
  Divider by_lines;  // Of a box: its rows of bins, and then its columns.
  Divider by_run;    // The bins of a box in a tile's channels.
  Divider by_bins, by_bin_columns, by_width;
  Divider by_tile_columns;
  int64_t line_count, task_count;
  int64_t box_pitch;  // In the gradient.
  int tile_area;
  int channels;  // Of a tile. It has several only if it has whole planes.
  int ways;      // How many boxes a group takes side by side.
  int bits;      // Of a term in each limb of a sum. The rest is room for their number.
  int format;    // Of the result.
};

TERCET_NAMESPACE_END
