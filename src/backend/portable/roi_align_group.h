// What one group of GPU threads does in ROI align, in CUDA and in OpenCL alike. The backend's own
// element header comes first, for widen and narrow.
//
// The group lists the taps of its tile's rows and columns in local memory, once for all channels.
// Threads then run along whatever lies side by side in the image: packs of channels, or else bins.
// The sums turn in local memory, so that they are written along the bins.
#pragma once

#include "backend/portable/group_prelude.h"
#include "backend/portable/roi_align.h"
#include "backend/portable/roi_align_plan.h"

TERCET_NAMESPACE_BEGIN

#ifdef __OPENCL_C_VERSION__
enum { kGroup = GROUP, kPack = PACK };
#else
template <class T, int kPack, int kGroup>
struct RoiAlignGroup {
  using Real = RealFor<T>;
  TERCET_GROUP_FUNCTION Real widen(T value) { return cuda::widen(value); }
  TERCET_GROUP_FUNCTION T narrow(Real value) { return cuda::narrow<T>(value); }
#endif

typedef TERCET_REAL(RoiTap) Tap;

typedef struct __attribute__((aligned(sizeof(T) * kPack))) {
  T lanes[kPack];
} Channels;

// A line is a row or a column of the tile's bins. The rows come first.
typedef struct __attribute__((aligned(16))) {
  Tap taps[2 * kAlignSide][kAlignTaps + 2];  // The gap keeps the lines in different banks.
  TERCET_REAL(RoiSamples) lines[2 * kAlignSide];
  Real sums[kAlignTileBytes / sizeof(Real)];
} Shared;

enum { kRowsInFlight = 4 };

TERCET_GROUP_FUNCTION void place_lines(TERCET_GLOBAL const Real* box, TERCET_REAL(RoiRule) rule,
                                       RoiAlignPlan plan, RoiAlignTask task, bool is_padding,
                                       TERCET_LOCAL Shared* shared) {
  TERCET_SHARE(line, plan.rows + (int)plan.by_columns.divisor) {
    const bool is_row = line < plan.rows;
    const RoiAxis axis = roi_axis(plan.shape, is_row);
    const int bin = is_row ? task.rows.begin + line : task.columns.begin + line - plan.rows;
    TERCET_REAL(RoiSamples) samples = roi_samples(box, rule, axis, bin);
    if (is_padding || bin >= axis.bins) samples.taps = 0;
    shared->lines[line] = samples;
  }
}

TERCET_GROUP_FUNCTION int most_taps(TERCET_LOCAL const Shared* shared, int first, int count) {
  int most = 0;
  for (int line = first; line < first + count; ++line)
    most = greatest(most, shared->lines[line].taps);
  return most;
}

// Past its last tap, a line gets taps of no weight. A row's tap names the row's first pixel.
TERCET_GROUP_FUNCTION void list_taps(RoiAlignPlan plan, int first_down, int first_across,
                                     TERCET_LOCAL Shared* shared) {
  TERCET_SHARE(slot, (plan.rows + (int)plan.by_columns.divisor) * kAlignTaps) {
    const int line = slot / kAlignTaps;
    const int index = slot % kAlignTaps + (line < plan.rows ? first_down : first_across);
    Tap tap = {0, 0};
    if (index < shared->lines[line].taps) tap = roi_tap(shared->lines[line], index);
    if (line < plan.rows) tap.pixel *= plan.shape.width;
    shared->taps[line][slot % kAlignTaps] = tap;
  }
}

TERCET_GROUP_FUNCTION void add_taps(TERCET_GLOBAL const T* image, int pitch,
                                    TERCET_LOCAL const Tap* down, int down_count,
                                    TERCET_LOCAL const Tap* across, int across_count, Real* sums) {
  for (int first = 0; first < down_count; first += kRowsInFlight) {
    Tap rows[kRowsInFlight];
    TERCET_UNROLL
    for (int row = 0; row < kRowsInFlight; ++row) rows[row] = down[first + row];
    for (int index = 0; index < across_count; ++index) {
      const Tap column = across[index];
      if (column.weight == 0) continue;
      Channels values[kRowsInFlight];
      TERCET_UNROLL
      for (int row = 0; row < kRowsInFlight; ++row) {
        const int64_t at = (int64_t)(rows[row].pixel + column.pixel) * pitch;
        const Channels none = {{0}};
        values[row] = none;
        if (rows[row].weight != 0) values[row] = *(TERCET_GLOBAL const Channels*)(image + at);
      }
      TERCET_UNROLL
      for (int i = 0; i < kPack; ++i) {
        Real sum = 0;
        TERCET_UNROLL
        for (int row = 0; row < kRowsInFlight; ++row) {
          sum = fma(rows[row].weight, (Real)widen(values[row].lanes[i]), sum);
        }
        sums[i] = fma(column.weight, sum, sums[i]);
      }
    }
  }
}

// Between the sums of two channels. It is odd, to spread them over the banks.
TERCET_GROUP_FUNCTION int sum_pitch(RoiAlignPlan plan) { return (int)plan.by_bins.divisor | 1; }

// `image` starts at the tile's first channel.
TERCET_GROUP_FUNCTION void add_listed_taps(TERCET_GLOBAL const T* image, RoiAlignPlan plan,
                                           int channels, int first_down, int first_across,
                                           TERCET_LOCAL Shared* shared) {
  TERCET_SHARE(item, plan.items) {
    const int slow = quotient_of(item, plan.by_neighbours);
    const int fast = item - slow * (int)plan.by_neighbours.divisor;
    const int bin = plan.is_planar ? fast : slow, channel = (plan.is_planar ? slow : fast) * kPack;
    if (channel >= channels) continue;
    const int row = quotient_of(bin, plan.by_columns);
    const int column = plan.rows + bin - row * (int)plan.by_columns.divisor;

    Real sums[kPack] = {0};
    add_taps(image + (int64_t)channel * plan.channel_pitch, plan.pixel_pitch, shared->taps[row],
             least(shared->lines[row].taps - first_down, kAlignTaps), shared->taps[column],
             least(shared->lines[column].taps - first_across, kAlignTaps), sums);
    TERCET_UNROLL
    for (int i = 0; i < kPack; ++i) {
      TERCET_LOCAL Real* total = shared->sums + (channel + i) * sum_pitch(plan) + bin;
      *total = first_down + first_across == 0 ? sums[i] : *total + sums[i];
    }
  }
}

TERCET_GROUP_FUNCTION void write_sums(TERCET_GLOBAL T* values, RoiAlignPlan plan, RoiAlignTask task,
                                      TERCET_LOCAL const Shared* shared) {
  const int bins = (int)plan.by_bins.divisor;
  const int bin_count = plan.shape.bin_rows * plan.shape.bin_columns;
  values += (task.box * plan.shape.channels + task.channels.begin) * bin_count;

  // An item keeps to one bin, so that it finds its place once.
  const int ways = greatest(quotient_of(kGroup, plan.by_bins), 1);
  TERCET_SHARE(slot, ways * bins) {
    const int way = quotient_of(slot, plan.by_bins), bin = slot - way * bins;
    const int down = quotient_of(bin, plan.by_columns);
    const int row = task.rows.begin + down;
    const int column = task.columns.begin + bin - down * (int)plan.by_columns.divisor;
    if (row >= task.rows.end || column >= task.columns.end) continue;
    TERCET_GLOBAL T* to = values + (row * plan.shape.bin_columns + column);
    for (int channel = way; channel < task.channels.end - task.channels.begin; channel += ways) {
      to[(int64_t)channel * bin_count] = narrow(shared->sums[channel * sum_pitch(plan) + bin]);
    }
  }
}

TERCET_GROUP_FUNCTION void align_tile(TERCET_GLOBAL const T* features,
                                      TERCET_GLOBAL const Real* boxes, TERCET_GLOBAL T* values,
                                      TERCET_REAL(RoiRule) rule, RoiAlignPlan plan, int64_t index,
                                      TERCET_LOCAL Shared* shared) {
  const RoiShape shape = plan.shape;
  const RoiAlignTask task = roi_align_task(plan, index);
  const int64_t image = roi_image(boxes + 5 * task.box, shape.batch);
  place_lines(boxes + 5 * task.box, rule, plan, task, image < 0, shared);
  TERCET_SYNC();

  features += (image < 0 ? 0 : image) * shape.channels * (shape.height * shape.width) +
              (int64_t)task.channels.begin * plan.channel_pitch;
  const int most_down = most_taps(shared, 0, plan.rows);
  const int most_across = most_taps(shared, plan.rows, (int)plan.by_columns.divisor);
  int first_down = 0, first_across = 0;
  do {
    list_taps(plan, first_down, first_across, shared);
    TERCET_SYNC();
    add_listed_taps(features, plan, task.channels.end - task.channels.begin, first_down,
                    first_across, shared);
    TERCET_SYNC();
    const bool ends_row = first_across + kAlignTaps >= most_across;
    first_across = ends_row ? 0 : first_across + kAlignTaps;
    first_down += ends_row ? kAlignTaps : 0;
  } while (first_down < greatest(most_down, 1));
  write_sums(values, plan, task, shared);
}

#ifndef __OPENCL_C_VERSION__
}
;
#endif

TERCET_NAMESPACE_END
