// What one group of GPU threads does in ROI align, in CUDA and in OpenCL alike; see roi_plan.h. The
// backend's own element header comes first, for widen and narrow.
//
// The group lists the taps of its tile's rows and columns in local memory, once for all channels.
#pragma once

#include "backend/portable/group_prelude.h"
#include "backend/portable/roi_align.h"
#include "backend/portable/roi_plan.h"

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

#include "backend/portable/roi_tile.h"

typedef TERCET_REAL(RoiTap) Tap;

// A bin's taps are listed kTaps at a time, along each axis.
enum { kTaps = 16, kRowsInFlight = 4 };

typedef struct __attribute__((aligned(sizeof(Real) * kRoiPack))) {
  Real lanes[kRoiPack];
} Sums;

typedef struct __attribute__((aligned(32))) {
  Real sums[kRoiTileBytes / sizeof(Real)];
  Tap taps[2 * kRoiSide][kTaps + 2];  // The gap keeps the lines in different banks.
  TERCET_REAL(RoiSamples) lines[2 * kRoiSide];
  int most_taps[2];  // Of any row, and of any column.
} Shared;

TERCET_GROUP_FUNCTION void place_lines(TERCET_GLOBAL const Real* box, TERCET_REAL(RoiRule) rule,
                                       RoiPlan plan, RoiTask task, bool is_padding,
                                       TERCET_LOCAL Shared* shared) {
  TERCET_SHARE(line, line_count(plan)) {
    const RoiAxis axis = roi_axis(plan.shape, line < plan.rows);
    const int bin = bin_of_line(plan, task, line);
    TERCET_REAL(RoiSamples) samples = roi_samples(box, rule, axis, bin);
    if (is_padding || bin >= axis.bins) samples.taps = 0;
    shared->lines[line] = samples;
    atomic_max(shared->most_taps + (line < plan.rows ? 0 : 1), samples.taps);
  }
}

// Past its last tap, a line gets taps of no weight. A row's tap names the row's first pixel.
TERCET_GROUP_FUNCTION void list_taps(RoiPlan plan, int first_down, int first_across, int most,
                                     TERCET_LOCAL Shared* shared) {
  const int depth = least((most + kRowsInFlight - 1) / kRowsInFlight * kRowsInFlight, kTaps);
  TERCET_SHARE(slot, depth * 2 * kRoiSide) {
    const int line = slot % (2 * kRoiSide), step = slot / (2 * kRoiSide);
    if (line >= line_count(plan)) continue;
    const int index = step + (line < plan.rows ? first_down : first_across);
    Tap tap = {0, 0};
    if (index < shared->lines[line].taps) tap = roi_tap(shared->lines[line], index);
    if (line < plan.rows) tap.pixel *= plan.shape.width;
    shared->taps[line][step] = tap;
  }
}

// Adds what kRowsInFlight rows give to a bin.
TERCET_GROUP_FUNCTION void add_rows(TERCET_GLOBAL const T* const* packs, RoiPlan plan,
                                    TERCET_LOCAL const Tap* down, TERCET_LOCAL const Tap* across,
                                    int across_count, Real* sums) {
  Tap rows[kRowsInFlight];
  TERCET_UNROLL
  for (int row = 0; row < kRowsInFlight; ++row) rows[row] = down[row];
  Channels values[kRowsInFlight][kPacks] = {{{{0}}}};  // Rows of no weight keep these.
#pragma unroll 1
  for (int index = 0; index < across_count; ++index) {
    const Tap column = across[index];
    if (column.weight == 0) continue;
    TERCET_UNROLL
    for (int row = 0; row < kRowsInFlight; ++row) {
      TERCET_UNROLL
      for (int pack = 0; pack < kPacks; ++pack) {
        if (rows[row].weight == 0) continue;
        values[row][pack] = read_pack(packs[pack], plan, rows[row].pixel + column.pixel);
      }
    }
    TERCET_UNROLL
    for (int row = 0; row < kRowsInFlight; ++row) {
      const Real weight = rows[row].weight * column.weight;
      TERCET_UNROLL
      for (int i = 0; i < kItemChannels; ++i) {
        sums[i] = fma(weight, (Real)widen(values[row][i / kPack].lanes[i % kPack]), sums[i]);
      }
    }
  }
}

// `image` starts at the tile's first channel.
TERCET_GROUP_FUNCTION void add_listed_taps(TERCET_GLOBAL const T* image, RoiPlan plan, int channels,
                                           int first_down, int first_across, Item item,
                                           TERCET_LOCAL Shared* shared) {
  TERCET_GLOBAL const T* packs[kPacks];
  find_packs(image, plan, item, channels, packs);
  const int down = least(shared->lines[item.row].taps - first_down, kTaps);
  const int across = least(shared->lines[item.column].taps - first_across, kTaps);
  Real sums[kItemChannels] = {0};
#pragma unroll 1
  for (int first = 0; first < down; first += kRowsInFlight) {
    add_rows(packs, plan, shared->taps[item.row] + first, shared->taps[item.column], across, sums);
  }
  TERCET_UNROLL
  for (int i = 0; i < kItemChannels; ++i) {
    const int first = channel_of(plan, item, i / kPack);
    if (first >= channels) return;
    TERCET_LOCAL Real* total = shared->sums + (first + i % kPack) * slot_pitch(plan) + item.bin;
    *total = first_down + first_across == 0 ? sums[i] : *total + sums[i];
  }
}

TERCET_GROUP_FUNCTION void write_sums(TERCET_GLOBAL T* values, RoiPlan plan, RoiTask task,
                                      TERCET_LOCAL const Shared* shared) {
  const int channels = task.channels.end - task.channels.begin, bins = (int)plan.by_bins.divisor;
  if (plan.is_one_run) {
#pragma unroll 1
    TERCET_SHARE(pack, channels / kRoiPack * bins) {
      const Sums sums = ((TERCET_LOCAL const Sums*)shared->sums)[pack];
      Results results;
      TERCET_UNROLL
      for (int i = 0; i < kRoiPack; ++i) results.lanes[i] = narrow(sums.lanes[i]);
      ((TERCET_GLOBAL Results*)values)[pack] = results;
    }
    return;
  }
  TERCET_SHARE(index, way_count(plan) * bins) {
    const Writer writer = nth_writer(plan, task, index);
#pragma unroll 2
    for (int channel = writer.channel; channel < channels; channel += way_count(plan)) {
      values[(int64_t)channel * (plan.shape.bin_rows * plan.shape.bin_columns) + writer.place] =
          narrow(shared->sums[channel * slot_pitch(plan) + writer.bin]);
    }
  }
}

TERCET_GROUP_FUNCTION void align_tile(TERCET_GLOBAL const T* features,
                                      TERCET_GLOBAL const Real* boxes, TERCET_GLOBAL T* values,
                                      TERCET_REAL(RoiRule) rule, RoiPlan plan, int64_t index,
                                      TERCET_LOCAL Shared* shared) {
  const RoiTask task = roi_task(plan, index);
  const int64_t image = roi_image(boxes + 5 * task.box, plan.shape.batch);
  if (TERCET_GROUP_ITEM < 2) shared->most_taps[TERCET_GROUP_ITEM] = 0;
  TERCET_SYNC();
  place_lines(boxes + 5 * task.box, rule, plan, task, image < 0, shared);
  TERCET_SYNC();

  const int most_down = shared->most_taps[0], most_across = shared->most_taps[1];
  int first_down = 0, first_across = 0;
  do {
    list_taps(plan, first_down, first_across, greatest(most_down, most_across), shared);
    TERCET_SYNC();
    TERCET_SHARE(item, item_count(plan)) {
      add_listed_taps(first_channel(features, plan, task, image), plan,
                      task.channels.end - task.channels.begin, first_down, first_across,
                      nth_item(plan, item), shared);
    }
    TERCET_SYNC();
    const bool ends_row = first_across + kTaps >= most_across;
    first_across = ends_row ? 0 : first_across + kTaps;
    first_down += ends_row ? kTaps : 0;
  } while (first_down < greatest(most_down, 1));
  write_sums(values + first_result(plan, task), plan, task, shared);
}

#ifndef __OPENCL_C_VERSION__
}
;
#endif

TERCET_NAMESPACE_END
