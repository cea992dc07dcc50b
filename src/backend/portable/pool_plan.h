// How pooling is shared among GPU threads. pool_group.h and unpool_group.h follow these plans.
#pragma once

#include "backend/portable/pool.h"
#include "backend/portable/window_plan.h"

TERCET_NAMESPACE_BEGIN

// A strip is a thread's column of windows in a forward pass, and of pixels in a backward pass.
enum { kColumnWindows = 4, kMostColumnWindows = 8, kColumnPixels = 8 };

// The windows whose strips are unrolled, as 10 * size + stride; 0 for any other.
TERCET_FUNCTION int unrolled_form(Tiling tiling) {
  const WindowAxis rows = tiling.rows, columns = tiling.columns;
  if (rows.size != columns.size || rows.stride != columns.stride || rows.size > 5) return 0;
  if (rows.dilation != 1 || columns.dilation != 1 || rows.stride > 2) return 0;
  const int form = 10 * rows.size + rows.stride;
  return form == 22 || form == 31 || form == 32 || form == 51 || form == 52 ? form : 0;
}

// In a forward pass, windows that are a little wider have each row unrolled, to this many taps.
enum { kRowForm = 9 };

TERCET_FUNCTION int forward_form(Tiling tiling) {
  const int width = tiling.columns.size;
  const bool is_dense = tiling.rows.dilation == 1 && tiling.columns.dilation == 1;
  return is_dense && width > 5 && width <= kRowForm ? kRowForm : unrolled_form(tiling);
}

TERCET_FUNCTION int strip_windows(int form) {
  return form % 10 == 1 ? kMostColumnWindows : kColumnWindows;
}

// pointer + offset, in a form that the compiler does not take apart. It would otherwise redo the
// sum, in 64 bits, for each access near the result.
#define TERCET_MOVED(type, pointer, offset) \
  ((TERCET_GLOBAL type*)((uintptr_t)(pointer) + (offset) * sizeof(type)))

// Neighbouring threads take neighbouring channels, and then columns.
TERCET_STRUCT(PoolStrips) {
  Divider by_strips;  // In an image.
  Divider by_row;     // Of strips.
  Divider by_channels;
  int64_t threads;
  int64_t height;
};

TERCET_FUNCTION PoolStrips plan_pool_strips(int64_t images, int rows, int columns, int channels,
                                            int height) {
  const int64_t row = (int64_t)columns * channels, strips = ((rows - 1) / height + 1) * row;
  const PoolStrips plan = {divider_of(strips), divider_of(row), divider_of(channels),
                           images * strips, height};
  return plan;
}

TERCET_STRUCT(PoolPlace) {
  int64_t image;
  int row, column, channel;
};

// The row is the strip's first.
TERCET_FUNCTION PoolPlace pool_strip_place(PoolStrips plan, int64_t thread) {
  const Division image = divide(thread, plan.by_strips);
  const int row = quotient_of((int)image.remainder, plan.by_row);
  const int element = (int)image.remainder - row * (int)plan.by_row.divisor;
  const int column = quotient_of(element, plan.by_channels);
  const PoolPlace place = {image.quotient, row * (int)plan.height, column,
                           element - column * (int)plan.by_channels.divisor};
  return place;
}

// A window may be shared among 1 << share_shift threads, which form a grid over its taps that is
// 1 << across_shift wide. They are in teams of 1 << team_shift, each of which sums up a part.
TERCET_STRUCT(PoolPlan) {
  WindowPlan windows;
  Tiling counted;
  PoolStrips strips;
  int64_t outputs;
  int share_shift, across_shift, team_shift;
  int merging_shift;  // Of a team that merges the parts.
};

// Of a positive number, rounded down.
TERCET_FUNCTION int log2_of(int64_t number) {
  int shift = 0;
  while (number >> (shift + 1) != 0) ++shift;
  return shift;
}

// A window is shared among enough threads to keep the device busy, and to keep neighbours' loads
// near each other.
TERCET_FUNCTION int share_shift_for(Tiling tiling, int64_t outputs) {
  const int taps = most_real_taps(tiling.rows) * most_real_taps(tiling.columns);
  if (!has_lone_windows(tiling) && (outputs >= kBusyThreads / 16 || taps < 32)) return 0;
  const int near = least(plane_size(tiling) / window_count(tiling) / 24, 2);
  const int busy = (int)(kBusyThreads / 2 / outputs);
  return log2_of(clamped(greatest(near, busy), 1, greatest(taps / 32, 1)));
}

// Where rows of outputs are shorter than a sector, a warp's stores are only dense without strips.
TERCET_FUNCTION int strip_height(Tiling tiling, int channels, int64_t outputs, int form) {
  const WindowAxis rows = tiling.rows;
  if (form == 22 && tiling.columns.count * channels < 8) return 1;
  const bool shares_rows = rows.dilation == 1 && rows.stride < rows.size;
  return form > kRowForm || (shares_rows && outputs >= kBusyThreads / 16) ? strip_windows(form) : 1;
}

// A group of small teams spans several channels. Means must add in the same order whatever the
// layout, so their teams are small for planes too.
TERCET_FUNCTION PoolPlan plan_pool(Tiling tiling, Tiling counted, int64_t images, int channels,
                                   bool averages, int form, int group) {
  const WindowAxis rows = tiling.rows, columns = tiling.columns;
  const int64_t outputs = images * channels * window_count(tiling);
  const bool is_small = channels > 1 || (averages && !has_long_windows(tiling));
  int share_shift = share_shift_for(tiling, outputs);
  const int team_shift = least(share_shift, log2_of(is_small ? 32 : group));

  // A second launch must pay for itself.
  const int team_taps = (most_real_taps(rows) * most_real_taps(columns)) >> team_shift;
  if (share_shift <= team_shift + 1 || team_taps < 128) share_shift = team_shift;

  // Each thread has a few taps in a row, unless that would leave some with no row.
  const int across_shift =
      clamped(log2_of(greatest(most_real_taps(columns) / 8, 1)),
              greatest(share_shift - log2_of(most_real_taps(rows)), 0), share_shift);
  const PoolPlan plan = {plan_windows(tiling, images),
                         counted,
                         plan_pool_strips(images, rows.count, columns.count, channels,
                                          strip_height(tiling, channels, outputs, form)),
                         outputs,
                         share_shift,
                         across_shift,
                         team_shift,
                         least(share_shift - team_shift, log2_of(group))};
  return plan;
}

TERCET_FUNCTION int part_count(PoolPlan plan) { return 1 << (plan.share_shift - plan.team_shift); }

TERCET_FUNCTION int64_t team_groups(PoolPlan plan, bool is_merging, int group) {
  return ((plan.outputs << (is_merging ? plan.merging_shift : plan.share_shift)) - 1) / group + 1;
}

TERCET_STRUCT(SpreadPlan) {
  PoolAxis rows, columns;
  Tiling counted;
  PoolStrips strips;
};

// Unrolled strips start in the padding, so that all meet their windows alike.
TERCET_FUNCTION SpreadPlan plan_spread(Tiling tiling, Tiling counted, int64_t images, int channels,
                                       int form) {
  const int rows = tiling.rows.length + (form != 0 ? tiling.rows.before : 0);
  const int height = tiling.rows.dilation == 1 ? kColumnPixels : 1;
  const SpreadPlan plan = {plan_pool_axis(tiling.rows), plan_pool_axis(tiling.columns), counted,
                           plan_pool_strips(images, rows, tiling.columns.length, channels, height)};
  return plan;
}

TERCET_NAMESPACE_END
