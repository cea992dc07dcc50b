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
};

TERCET_STRUCT(WindowPlace) {
  int64_t plane;
  int row, column;
};

TERCET_FUNCTION WindowPlan plan_windows(Tiling tiling, int64_t planes) {
  const WindowPlan plan = {tiling, planes, divider_of(window_count(tiling)),
                           divider_of(tiling.rows.count), divider_of(tiling.columns.count)};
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

TERCET_NAMESPACE_END
