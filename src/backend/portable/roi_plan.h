// How a GPU shares out the forward pass of an ROI op. A task is a tile of one box's bins and
// channels. An item takes one bin and a few packs of channels, which share the walk over its
// pixels.
#pragma once

#include "backend/portable/divider.h"
#include "backend/portable/roi.h"

TERCET_NAMESPACE_BEGIN

enum {
  kRoiSide = 16,             // The most bins along a side of a tile.
  kRoiTileBytes = 49 * 256,  // Of a tile's results.
  kRoiPack = 4,              // Channels that one load brings, where they lie side by side.
};

// How many packs an item takes.
#define TERCET_ROI_PACKS(pack) ((pack) > 1 ? 2 : 4)

TERCET_STRUCT(RoiPlan) {
  RoiShape shape;
  Divider by_tiles_across, by_tiles_down, by_channel_groups;
  Divider by_columns, by_bins;  // Of a tile.
  Divider by_neighbours;        // The lanes or the bins of a tile, whichever lie side by side.
  int64_t task_count;
  int rows, channels;  // Of a tile.
  int lanes;           // The items that share a bin.
  int pixel_bytes, channel_pitch;
  int is_planar;
  int is_one_run;  // Whether a tile lies in the result as it does in local memory, in whole packs.
};

TERCET_FUNCTION RoiPlan plan_roi(RoiShape shape, int64_t boxes, bool is_planar, int pack,
                                 int element_size) {
  const int size = greatest(element_size, 4);
  const int channels = even_run(shape.channels / pack, is_planar ? 16 : 256 / size / pack) * pack;
  const int lanes = (channels / pack - 1) / TERCET_ROI_PACKS(pack) + 1;
  const int room = (kRoiTileBytes / size / channels - 1) | 1;
  const int columns = even_run(shape.bin_columns, kRoiSide);
  const int across = (shape.bin_columns - 1) / columns + 1;
  const int groups = (shape.channels - 1) / channels + 1;
  int rows = even_run(shape.bin_rows, least(kRoiSide, room / columns));

  // A few boxes are cut finer, to keep the device busy.
  const int64_t strips = boxes * groups * across;
  while (rows > 1 && rows * columns * lanes > 256 && strips * shape.bin_rows < 256 * rows) {
    rows = (rows + 1) / 2;
  }
  const int down = (shape.bin_rows - 1) / rows + 1;
  const RoiPlan plan = {shape,
                        divider_of(across),
                        divider_of(down),
                        divider_of(groups),
                        divider_of(columns),
                        divider_of(rows * columns),
                        divider_of(is_planar ? rows * columns : lanes),
                        strips * down,
                        rows,
                        channels,
                        lanes,
                        element_size * (is_planar ? 1 : shape.channels),
                        is_planar ? shape.height * shape.width : 1,
                        is_planar,
                        across == 1 && down == 1 && rows * columns % 2 == 1 &&
                            channels % kRoiPack == 0 && shape.channels % kRoiPack == 0};
  return plan;
}

TERCET_STRUCT(RoiTask) {
  int64_t box;
  Range channels, rows, columns;
};

TERCET_FUNCTION RoiTask roi_task(RoiPlan plan, int64_t index) {
  const Division across = divide(index, plan.by_tiles_across);
  const Division down = divide(across.quotient, plan.by_tiles_down);
  const Division group = divide(down.quotient, plan.by_channel_groups);
  const RoiTask task = {
      group.quotient, nth_run((int)group.remainder, plan.channels, plan.shape.channels),
      nth_run((int)down.remainder, plan.rows, plan.shape.bin_rows),
      nth_run((int)across.remainder, (int)plan.by_columns.divisor, plan.shape.bin_columns)};
  return task;
}

TERCET_NAMESPACE_END
