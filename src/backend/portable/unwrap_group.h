// What GPU threads do to unfold and unwrap without a stage, in CUDA and in OpenCL alike;
// unwrap_plan.h explains how they share the work.
#pragma once

#include "backend/portable/group_prelude.h"
#include "backend/portable/unwrap_plan.h"

TERCET_NAMESPACE_BEGIN

#ifdef __OPENCL_C_VERSION__
enum { kGroup = GROUP };
TERCET_GROUP_FUNCTION Word padding(void) { return 0; }
#else
template <class Word, int kGroup>
struct UnwrapGroup {
  TERCET_GROUP_FUNCTION Word padding() { return {}; }
#endif

TERCET_GROUP_FUNCTION void unfold_chunks(TERCET_GLOBAL const Word* images,
                                         TERCET_GLOBAL Word* result, const UnfoldPlan* plan,
                                         int64_t group) {
  const WindowAxis rows = plan->tiling.rows, columns = plan->tiling.columns;
  const int windows = window_count(plan->tiling);
  const Division tap_row = divide(group, plan->by_tap_rows);
  const Division chunk = divide(
      tap_row.quotient * (kGroup / kUnfoldTeam) + TERCET_GROUP_ITEM / kUnfoldTeam, plan->by_chunks);
  if (chunk.quotient >= plan->planes) return;
  TERCET_GLOBAL const Word* image = images + chunk.quotient * plane_size(plan->tiling);
  int64_t run = (chunk.quotient * rows.size + tap_row.remainder) * columns.size * windows;
  const int own = (int)chunk.remainder * kUnfoldChunk + TERCET_GROUP_ITEM % kUnfoldTeam;

  // The first tap of each window is found again only when the chunk moves.
  int ys[kUnfoldTurns], xs[kUnfoldTurns], placed = -1;
  for (int tap = 0; tap < columns.size; ++tap, run += windows) {
    const int shift = (int)(plan->target_start + run) & ((int)plan->sector - 1);
    const int first = own - shift;
    if (shift != placed) {
      placed = shift;
      TERCET_UNROLL
      for (int turn = 0; turn < kUnfoldTurns; ++turn) {
        const int window = clamped(first + turn * kUnfoldTeam, 0, windows - 1);
        const int row = quotient_of(window, plan->by_window_columns);
        ys[turn] = tap_position(rows, row, (int)tap_row.remainder);
        xs[turn] = tap_position(columns, window - row * columns.count, 0);
      }
    }
    Word words[kUnfoldTurns];
    TERCET_UNROLL
    for (int turn = 0; turn < kUnfoldTurns; ++turn) {
      const int y = ys[turn], x = xs[turn] + tap * columns.dilation;
      const bool is_real = is_inside(y, rows.length) && is_inside(x, columns.length);
      words[turn] = is_real ? image[y * columns.length + x] : padding();
    }
    TERCET_GLOBAL Word* to = result + (run + first);
    TERCET_UNROLL
    for (int turn = 0; turn < kUnfoldTurns; ++turn) {
      if (is_inside(first + turn * kUnfoldTeam, windows)) to[turn * kUnfoldTeam] = words[turn];
    }
  }
}

TERCET_GROUP_FUNCTION void unwrap_rows(TERCET_GLOBAL const Word* images,
                                       TERCET_GLOBAL Word* patches, const UnwrapPlan* plan,
                                       int64_t thread) {
  const WindowAxis rows = plan->tiling.rows, columns = plan->tiling.columns;
  const Division band = divide(thread, plan->by_row_taps);
  const Division window = divide(band.remainder, plan->by_taps);
  const int tap_row = quotient_of((int)window.remainder, plan->by_tap_columns);
  const int x =
      tap_position(columns, (int)window.quotient, (int)window.remainder - tap_row * columns.size);
  const int64_t first = band.quotient * kUnwrapRows;
  const int count = plan->rows - first < kUnwrapRows ? (int)(plan->rows - first) : kUnwrapRows;
  const int readable = is_inside(x, columns.length) ? count : 0;
  const Division plane = divide(first, plan->by_window_rows);

  TERCET_GLOBAL const Word* image = images + plane.quotient * plane_size(plan->tiling);
  int window_row = (int)plane.remainder;
  Word words[kUnwrapRows];
  TERCET_UNROLL
  for (int row = 0; row < kUnwrapRows; ++row) {
    const int y = tap_position(rows, window_row, tap_row);
    const bool is_real = row < readable && is_inside(y, rows.length);
    words[row] = is_real ? image[y * columns.length + x] : padding();
    if (++window_row == rows.count) {
      window_row = 0;
      image += plane_size(plan->tiling);
    }
  }
  const int64_t pitch = plan->by_row_taps.divisor;
  TERCET_GLOBAL Word* to = patches + (first * pitch + band.remainder);
  TERCET_UNROLL
  for (int row = 0; row < kUnwrapRows; ++row, to += pitch) {
    if (row < count) *to = words[row];
  }
}

#ifndef __OPENCL_C_VERSION__
}
;
#endif

TERCET_NAMESPACE_END
