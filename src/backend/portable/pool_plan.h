// How pooling is shared among GPU threads. pool_group.h and unpool_group.h follow these plans.
#pragma once

#include "backend/portable/pool.h"
#include "backend/portable/window_plan.h"

TERCET_NAMESPACE_BEGIN

// A strip is a thread's column of windows in a forward pass, and of pixels in a backward pass.
enum { kColumnWindows = 4, kColumnPixels = 8 };

// The windows whose strips are unrolled, as 10 * size + stride; 0 for any other.
TERCET_FUNCTION int unrolled_form(Tiling tiling) {
  const WindowAxis rows = tiling.rows, columns = tiling.columns;
  if (rows.size != columns.size || rows.stride != columns.stride || rows.size > 3) return 0;
  if (rows.dilation != 1 || columns.dilation != 1 || rows.stride > 2) return 0;
  const int form = 10 * rows.size + rows.stride;
  return form == 22 || form == 31 || form == 32 ? form : 0;
}

TERCET_STRUCT(PoolStrips) {
  Divider by_strips;   // In a plane.
  Divider by_columns;  // Of strips.
  int64_t threads;
  int64_t height;
};

TERCET_FUNCTION PoolStrips plan_pool_strips(int64_t planes, int rows, int columns, int height) {
  const int64_t strips = (int64_t)((rows - 1) / height + 1) * columns;
  const PoolStrips plan = {divider_of(strips), divider_of(columns), planes * strips, height};
  return plan;
}

// The strip's first row, and its column.
TERCET_FUNCTION WindowPlace pool_strip_place(PoolStrips plan, int64_t thread) {
  const Division plane = divide(thread, plan.by_strips);
  const int row = quotient_of((int)plane.remainder, plan.by_columns);
  const WindowPlace place = {plane.quotient, row * (int)plan.height,
                             (int)plane.remainder - row * (int)plan.by_columns.divisor};
  return place;
}

TERCET_STRUCT(PoolPlan) {
  WindowPlan windows;
  Tiling counted;
  PoolStrips strips;
  int64_t window_total;
  Divider by_width;  // The most real taps in a row of a window.
  Divider by_parts;  // Of a window.
  int team_shift;    // A team has 1 << team_shift threads. Strips need none, and have 0.
  int part_taps;
};

TERCET_FUNCTION PoolPlan plan_pool(Tiling tiling, Tiling counted, int64_t planes, int group) {
  const WindowAxis rows = tiling.rows;
  const int64_t total = planes * window_count(tiling);
  const int width = most_real_taps(tiling.columns), taps = width * most_real_taps(rows);
  const bool is_sparse = total < kBusyThreads / 16;
  int shift = 0;
  if (has_lone_windows(tiling) || (is_sparse && taps >= 32)) {
    while ((2 << shift) <= least(group, taps / 6)) ++shift;
  }
  const int idle_teams = (int)((2 * kBusyThreads >> shift) / total);
  const int parts = greatest(least((taps >> shift) / 32, idle_teams), 1);
  const bool shares_rows = rows.dilation == 1 && rows.stride < rows.size && !is_sparse;
  const int height = shares_rows || unrolled_form(tiling) != 0 ? kColumnWindows : 1;
  const PoolPlan plan = {plan_windows(tiling, planes),
                         counted,
                         plan_pool_strips(planes, rows.count, tiling.columns.count, height),
                         total,
                         divider_of(width),
                         divider_of(parts),
                         shift,
                         (taps - 1) / parts + 1};
  return plan;
}

// The groups whose teams take `parts` parts of every window.
TERCET_FUNCTION int64_t team_groups(PoolPlan plan, int64_t parts, int group) {
  return (((plan.window_total * parts) << plan.team_shift) - 1) / group + 1;
}

TERCET_STRUCT(SpreadPlan) {
  PoolAxis rows, columns;
  Tiling counted;
  PoolStrips strips;
};

// Unrolled strips start in the padding, so that all meet their windows alike.
TERCET_FUNCTION SpreadPlan plan_spread(Tiling tiling, Tiling counted, int64_t planes) {
  const int rows = tiling.rows.length + (unrolled_form(tiling) != 0 ? tiling.rows.before : 0);
  const int height = tiling.rows.dilation == 1 ? kColumnPixels : 1;
  const SpreadPlan plan = {plan_pool_axis(tiling.rows), plan_pool_axis(tiling.columns), counted,
                           plan_pool_strips(planes, rows, tiling.columns.length, height)};
  return plan;
}

// Unpooling keeps a word of scratch for each pixel of this many planes, about what a cache holds.
TERCET_FUNCTION int unpooled_planes_at_once(int64_t pixels) {
  return greatest((int)((1 << 23) / pixels), 1);
}

TERCET_NAMESPACE_END
