// From a GPU thread's number to its window.
#pragma once

#include "backend/portable/divider.h"
#include "backend/portable/window.h"

TERCET_NAMESPACE_BEGIN

TERCET_STRUCT(WindowPlan) {
  Tiling tiling;
  int64_t planes;
  Divider by_windows;         // In a plane.
  Divider by_window_rows;     // In a plane.
  Divider by_window_columns;  // In a row of windows.
  Divider by_row_taps;        // In a row of windows.
  Divider by_taps;            // In a window.
  Divider by_tap_columns;     // In a row of one window.
};

TERCET_STRUCT(WindowPlace) {
  int64_t plane;
  int row, column;
};

TERCET_FUNCTION WindowPlan plan_windows(Tiling tiling, int64_t planes) {
  const WindowPlan plan = {tiling,
                           planes,
                           divider_of(window_count(tiling)),
                           divider_of(tiling.rows.count),
                           divider_of(tiling.columns.count),
                           divider_of((int64_t)tiling.columns.count * tap_count(tiling)),
                           divider_of(tap_count(tiling)),
                           divider_of(tiling.columns.size)};
  return plan;
}

// Windows are numbered through all planes.
TERCET_FUNCTION WindowPlace window_place(WindowPlan plan, int64_t window) {
  const Division split = divide(window, plan.by_windows);
  const int row = quotient_of((int)split.remainder, plan.by_window_columns);
  const WindowPlace place = {split.quotient, row,
                             (int)split.remainder - row * plan.tiling.columns.count};
  return place;
}

// Threads that keep the largest device busy. With fewer, work is cut finer; with more, each thread
// takes more of it and shares its index arithmetic.
enum { kBusyThreads = 1 << 19 };

// unfold gives a thread some rows of taps in this many windows.
enum { kUnfoldWindows = 4 };

TERCET_STRUCT(UnfoldPlan) {
  WindowPlan windows;
  Divider by_slices;  // Of a window's rows.
  int64_t group_count;
  int64_t slice_rows;
};

TERCET_FUNCTION UnfoldPlan plan_unfold(Tiling tiling, int64_t planes, int group_size) {
  const int64_t threads = (planes * window_count(tiling) - 1) / kUnfoldWindows + 1;
  const int64_t slice_rows = (tiling.rows.size - 1) / ((kBusyThreads - 1) / threads + 1) + 1;
  const int64_t slices = (tiling.rows.size - 1) / slice_rows + 1;
  const UnfoldPlan plan = {plan_windows(tiling, planes), divider_of(slices),
                           ((threads - 1) / group_size + 1) * slices, slice_rows};
  return plan;
}

// unwrap gives a thread one element of a row of patches, in this many rows one after the other.
enum { kUnwrapRows = 8 };

TERCET_STRUCT(UnwrapCursor) {
  int64_t target;
  int64_t plane_start;
  int rows_left;
  int window_row, tap_row, x;
};

TERCET_FUNCTION int64_t unwrap_thread_count(WindowPlan plan) {
  return (plan.planes * plan.tiling.rows.count + kUnwrapRows - 1) / kUnwrapRows *
         plan.by_row_taps.divisor;
}

TERCET_FUNCTION UnwrapCursor unwrap_start(WindowPlan plan, int64_t thread) {
  const Division group = divide(thread, plan.by_row_taps);
  const Division window = divide(group.remainder, plan.by_taps);
  const int64_t first_row = group.quotient * kUnwrapRows;
  const int64_t rows_left = plan.planes * plan.tiling.rows.count - first_row;
  const Division plane = divide(first_row, plan.by_window_rows);

  UnwrapCursor cursor;
  cursor.target = first_row * plan.by_row_taps.divisor + group.remainder;
  cursor.plane_start = plane.quotient * plane_size(plan.tiling);
  cursor.rows_left = rows_left < kUnwrapRows ? (int)rows_left : kUnwrapRows;
  cursor.window_row = (int)plane.remainder;
  cursor.tap_row = quotient_of((int)window.remainder, plan.by_tap_columns);
  cursor.x = tap_position(plan.tiling.columns, (int)window.quotient,
                          (int)window.remainder - cursor.tap_row * plan.tiling.columns.size);
  return cursor;
}

// Says whether the current row's element is a pixel, and which; then moves to the next row.
TERCET_FUNCTION bool unwrap_next(Tiling tiling, UnwrapCursor* cursor, int64_t* source) {
  const int y = tap_position(tiling.rows, cursor->window_row, cursor->tap_row);
  *source = cursor->plane_start + ((int64_t)y * tiling.columns.length + cursor->x);
  if (++cursor->window_row == tiling.rows.count) {
    cursor->window_row = 0;
    cursor->plane_start += plane_size(tiling);
  }
  return is_inside(y, tiling.rows.length) && is_inside(cursor->x, tiling.columns.length);
}

TERCET_NAMESPACE_END
