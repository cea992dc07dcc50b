// What GPU threads do to scatter the gradient of an ROI op, in CUDA and in OpenCL alike. The steps
// are place_line and scatter_tile; see roi_scatter_plan.h.
#pragma once

#include "backend/portable/group_prelude.h"
#include "backend/portable/roi_align.h"
#include "backend/portable/roi_result.h"
#include "backend/portable/roi_scatter_plan.h"

TERCET_NAMESPACE_BEGIN

#ifdef __OPENCL_C_VERSION__
enum { kGroup = GROUP, kIsPooled = IS_POOLED, kSums = SUMS };
#else
template <class Real, bool kIsPooled, int kGroup, int kSums>
struct RoiScatterGroup {
#endif

#include "backend/portable/roi_scatter_sums.h"

typedef TERCET_REAL(RoiTap) Tap;

// A row or a column of a box's bins.
typedef struct __attribute__((aligned(8))) {
  Range pixels;
} Line;

typedef struct {
  TERCET_GLOBAL const Real* grad;
  TERCET_GLOBAL const Real* boxes;
  TERCET_GLOBAL const int* argmax;  // Only for pooling.
  TERCET_GLOBAL void* result;
  TERCET_GLOBAL RoiReach* reaches;  // The boxes of each image; then each box's rows and columns.
  TERCET_GLOBAL Line* lines;
  TERCET_GLOBAL Tap* taps;  // [lines, kScatterTaps], and only for ROI align.
} Arrays;

enum { kBinsInFlight = kIsPooled ? 4 : 1 };

typedef struct {
  Sums sums;
  int found_count;
  uint16_t found[kScatterBatch];  // Counted from the batch's first box.
} Shared;

// One bin of one channel, as it is in a batch's first box. An item takes the same of many boxes.
typedef struct {
  TERCET_GLOBAL const Real* grad;
  TERCET_GLOBAL const int* argmax;
  TERCET_GLOBAL const Line *row, *column;
  int first_sum;  // Of the channel.
} Place;

typedef struct {
  Range rows, columns;
  Real grad;
  int winner;
  uint64_t first_line;  // Of its box, in the batch.
} Bin;

TERCET_GROUP_FUNCTION void extend(TERCET_GLOBAL RoiReach* reach, Range range) {
  atomic_max(&reach->end, range.end);
  atomic_max(&reach->onward, kFarthest - range.begin);
}

TERCET_GROUP_FUNCTION void place_line(Arrays arrays, TERCET_REAL(RoiRule) rule, RoiScatterPlan plan,
                                      int64_t line) {
  const Division owner = divide(line, plan.by_lines);
  TERCET_GLOBAL const Real* box = arrays.boxes + 5 * owner.quotient;
  const int64_t image = roi_image(box, plan.shape.batch);
  if (image < 0) return;
  const bool is_row = owner.remainder < plan.shape.bin_rows;
  const RoiAxis axis = roi_axis(plan.shape, is_row);
  const int bin = (int)(owner.remainder - (is_row ? 0 : plan.shape.bin_rows));
  Range pixels;
  if (kIsPooled) {
    pixels = roi_bin(pooled_span(box, rule, axis), bin, axis.length);
  } else {
    const TERCET_REAL(RoiSamples) samples = roi_samples(box, rule, axis, bin);
    const Tap none = {0, 0};
    for (int tap = 0; tap < kScatterTaps; ++tap) {
      arrays.taps[line * kScatterTaps + tap] = tap < samples.taps ? roi_tap(samples, tap) : none;
    }
    pixels = samples.pixels;
  }
  arrays.lines[line].pixels = pixels;
  if (pixels.begin < pixels.end) {
    extend(arrays.reaches + plan.shape.batch + 2 * owner.quotient + (is_row ? 0 : 1), pixels);
  }
  const Range itself = {(int)owner.quotient, (int)owner.quotient + 1};
  if (owner.remainder == 0) extend(arrays.reaches + image, itself);
}

// Lists those that touch the tile, in any order, and counts them.
TERCET_GROUP_FUNCTION int find_boxes(Arrays arrays, RoiScatterPlan plan, RoiPatch tile, int first,
                                     int count, TERCET_LOCAL Shared* shared) {
  if (TERCET_GROUP_ITEM == 0) shared->found_count = 0;
  TERCET_SYNC();
  TERCET_SHARE(index, count) {
    const int64_t box = first + index;
    TERCET_GLOBAL const RoiReach* sides = arrays.reaches + plan.shape.batch + 2 * box;
    const Range rows = range_of(sides[0]), columns = range_of(sides[1]);
    const Real image = arrays.boxes[5 * box];
    // All three loads are in flight together. A box that reaches pixels has a valid image.
    const bool meets = ranges_meet(rows, tile.rows) & ranges_meet(columns, tile.columns);
    if ((int64_t)(meets ? image : -1) == tile.owner) {
      shared->found[atomic_add(&shared->found_count, 1)] = (uint16_t)index;
    }
  }
  TERCET_SYNC();
  return shared->found_count;
}

// Unsigned products take half the instructions.
TERCET_GROUP_FUNCTION Bin read_bin(RoiScatterPlan plan, Place place, uint32_t box) {
  const uint64_t at = box * (uint64_t)plan.box_pitch;
  const uint64_t first_line = (uint64_t)box * (uint32_t)plan.by_lines.divisor;
  const Line row = place.row[first_line], column = place.column[first_line];
  const Bin bin = {row.pixels, column.pixels, place.grad[at], kIsPooled ? place.argmax[at] : 0,
                   first_line};
  return bin;
}

TERCET_GROUP_FUNCTION int sum_of(RoiScatterPlan plan, RoiPatch tile, Place place, int y, int x) {
  return place.first_sum + (y - tile.rows.begin) * plan.tiling.columns + (x - tile.columns.begin);
}

TERCET_GROUP_FUNCTION void pass_bin(Arrays arrays, RoiScatterPlan plan, RoiPatch tile, Place place,
                                    Bin bin, bool is_adding, TERCET_LOCAL Shared* shared) {
  const Range rows = common_part(bin.rows, tile.rows),
              columns = common_part(bin.columns, tile.columns);
  if (kIsPooled) {
    // A negative winner is then left of every column.
    const int y = quotient_of(greatest(bin.winner, 0), plan.by_width),
              x = bin.winner - y * plan.shape.width;
    if (holds(rows, y) & holds(columns, x)) {
      pass_term(bin.grad, sum_of(plan, tile, place, y, x), plan.bits, is_adding, &shared->sums);
    }
    return;
  }
  if (rows.begin >= rows.end || columns.begin >= columns.end) return;
  TERCET_GLOBAL const Tap* taps = arrays.taps + bin.first_line * kScatterTaps;
  for (int row = 0; row < kScatterTaps; ++row) {
    const Tap down = taps[(place.row - arrays.lines) * kScatterTaps + row];
    if (down.weight == 0 || !holds(rows, down.pixel)) continue;
    for (int column = 0; column < kScatterTaps; ++column) {
      const Tap across = taps[(place.column - arrays.lines) * kScatterTaps + column];
      if (across.weight == 0 || !holds(columns, across.pixel)) continue;
      pass_term(down.weight * across.weight * bin.grad,
                sum_of(plan, tile, place, down.pixel, across.pixel), plan.bits, is_adding,
                &shared->sums);
    }
  }
}

// The boxes that were found are dealt to plan.ways teams, with an item for each place.
TERCET_GROUP_FUNCTION void pass_boxes(Arrays arrays, RoiScatterPlan plan, RoiPatch tile,
                                      Range channels, int first, int found, bool is_adding,
                                      TERCET_LOCAL Shared* shared) {
  const int run = (int)plan.by_run.divisor, bins = (int)plan.by_bins.divisor;
  TERCET_SHARE(slot, least(plan.ways, found) * run) {
    const int way = quotient_of(slot, plan.by_run), in_run = slot - way * run;
    const int channel = quotient_of(in_run, plan.by_bins), bin = in_run - channel * bins;
    if (channels.begin + channel >= channels.end) continue;
    const int row = quotient_of(bin, plan.by_bin_columns);
    const int64_t at = first * plan.box_pitch + (int64_t)channels.begin * bins + in_run;
    TERCET_GLOBAL const Line* lines = arrays.lines + first * plan.by_lines.divisor;
    const Place place = {arrays.grad + at, arrays.argmax + (kIsPooled ? at : 0), lines + row,
                         lines + plan.shape.bin_rows + (bin - row * plan.shape.bin_columns),
                         channel * plan.tile_area};
    for (int next = way; next < found; next += kBinsInFlight * plan.ways) {
      Bin read[kBinsInFlight];
      TERCET_UNROLL
      for (int i = 0; i < kBinsInFlight; ++i) {
        // The second pass starts with the boxes that are still in the cache.
        const int index = least(next + i * plan.ways, found - 1);
        read[i] = read_bin(plan, place, shared->found[is_adding ? found - 1 - index : index]);
      }
      TERCET_UNROLL
      for (int i = 0; i < kBinsInFlight; ++i) {
        if (next + i * plan.ways < found)
          pass_bin(arrays, plan, tile, place, read[i], is_adding, shared);
      }
    }
  }
}

// The planes of a tile with several channels follow one another, as further rows would.
TERCET_GROUP_FUNCTION void write_tile(Arrays arrays, RoiScatterPlan plan, RoiPatch tile,
                                      Range channels, TERCET_LOCAL const Shared* shared) {
  const RoiShape shape = plan.shape;
  const int pitch = plan.tiling.columns, columns = tile.columns.end - tile.columns.begin;
  const int rows = (channels.end - channels.begin) * (tile.rows.end - tile.rows.begin);
  const int64_t corner =
      (tile.owner * shape.channels + channels.begin) * (shape.height * shape.width) +
      (tile.rows.begin * shape.width + tile.columns.begin);
#pragma unroll 2
  TERCET_SHARE(sum, rows * pitch) {
    const int y = quotient_of(sum, plan.by_tile_columns), x = sum - y * pitch;
    const Real value = value_of_sum(sum, plan.bits, &shared->sums);
    if (x < columns)
      write_result(arrays.result, plan.format, corner + (y * shape.width + x), value);
  }
}

TERCET_GROUP_FUNCTION void scatter_tile(Arrays arrays, RoiScatterPlan plan, int64_t task,
                                        TERCET_LOCAL Shared* shared) {
  const RoiShape shape = plan.shape;
  const Division group = divide(task, plan.by_channel_groups);
  const Range channels = nth_run((int)group.remainder, plan.channels, shape.channels);
  const RoiPatch tile = nth_patch(group.quotient, plan.tiling, shape.height, shape.width);
  TERCET_SYNC();  // The last tile is done with.
  TERCET_SHARE(sum, plan.channels * plan.tile_area) clear_sum(sum, &shared->sums);

  // Both passes are one loop, which is far quicker to compile than two.
  const Range boxes = range_of(arrays.reaches[tile.owner]);
  const int batches = boxes.end > 0 ? (boxes.end - boxes.begin - 1) / kScatterBatch + 1 : 1;
  int found = 0;
  for (int turn = 0; turn < 2 * batches; ++turn) {
    const int first = boxes.begin + (turn < batches ? turn : turn - batches) * kScatterBatch;
    if (turn == 0 || batches > 1) {
      found =
          find_boxes(arrays, plan, tile, first, least(boxes.end - first, kScatterBatch), shared);
    }
    pass_boxes(arrays, plan, tile, channels, first, found, turn >= batches, shared);
    TERCET_SYNC();
  }
  write_tile(arrays, plan, tile, channels, shared);
}

#ifndef __OPENCL_C_VERSION__
}
;
#endif

TERCET_NAMESPACE_END
