// How a GPU shares out ROI align. A task is a tile of one box's bins and channels.
#pragma once

#include "backend/portable/divider.h"
#include "backend/portable/roi.h"

TERCET_NAMESPACE_BEGIN

enum {
  kAlignSide = 16,             // The most bins along a side of a tile.
  kAlignTileBytes = 49 * 256,  // Of a tile's sums.
  kAlignTaps = 16,             // A bin's taps are taken this many at a time, along each axis.
};

TERCET_STRUCT(RoiAlignPlan) {
  RoiShape shape;
  Divider by_tiles_across, by_tiles_down, by_channel_groups;
  Divider by_columns, by_bins;  // Of a tile.
  Divider by_neighbours;        // The packs or the bins of a tile, whichever lie side by side.
  int64_t task_count;
  int rows, channels;  // Of a tile.
  int pixel_pitch, channel_pitch;
  int is_planar;
  int items;  // Of a tile: one for each pack of channels of each bin.
};

TERCET_FUNCTION RoiAlignPlan plan_roi_align(RoiShape shape, int64_t boxes, bool is_planar, int pack,
                                            int real_size) {
  const int channels =
      even_run(shape.channels / pack, (is_planar ? 64 : 256) / real_size / pack) * pack;
  const int room = (kAlignTileBytes / real_size / channels - 1) | 1;
  const int columns = even_run(shape.bin_columns, kAlignSide);
  const int across = (shape.bin_columns - 1) / columns + 1;
  const int groups = (shape.channels - 1) / channels + 1;
  int rows = even_run(shape.bin_rows, least(kAlignSide, room / columns));

  // A few boxes are cut finer, to keep the device busy.
  const int64_t strips = boxes * groups * across;
  while (rows > 1 && rows * columns * channels > 256 * pack &&
         strips * shape.bin_rows < 512 * rows) {
    rows = (rows + 1) / 2;
  }
  const int down = (shape.bin_rows - 1) / rows + 1;
  const RoiAlignPlan plan = {shape,
                             divider_of(across),
                             divider_of(down),
                             divider_of(groups),
                             divider_of(columns),
                             divider_of(rows * columns),
                             divider_of(is_planar ? rows * columns : channels / pack),
                             strips * down,
                             rows,
                             channels,
                             is_planar ? 1 : shape.channels,
                             is_planar ? shape.height * shape.width : 1,
                             is_planar,
                             rows * columns * (channels / pack)};
  return plan;
}

TERCET_STRUCT(RoiAlignTask) {
  int64_t box;
  Range channels, rows, columns;
};

TERCET_FUNCTION RoiAlignTask roi_align_task(RoiAlignPlan plan, int64_t index) {
  const Division across = divide(index, plan.by_tiles_across);
  const Division down = divide(across.quotient, plan.by_tiles_down);
  const Division group = divide(down.quotient, plan.by_channel_groups);
  const RoiAlignTask task = {
      group.quotient, nth_run((int)group.remainder, plan.channels, plan.shape.channels),
      nth_run((int)down.remainder, plan.rows, plan.shape.bin_rows),
      nth_run((int)across.remainder, (int)plan.by_columns.divisor, plan.shape.bin_columns)};
  return task;
}

TERCET_NAMESPACE_END
