// The output is several times the input, so neighbouring items write neighbouring elements and
// leave the overlapping reads to the cache. Each has several loads in flight.
#include "backend/opencl/kernel.h"
#include "backend/portable/window_plan.h"

KERNEL unwrap_rows(IN(Word, images), OUT(Word, patches), WindowPlan plan, long items) {
  SEEK(images), SEEK(patches);
  FOR_EACH_ITEM(item, items) {
    UnwrapCursor cursor = unwrap_start(plan, item);
    Word words[kUnwrapRows];
#pragma unroll
    for (int row = 0; row < kUnwrapRows; ++row) {
      long source;
      const bool is_real = unwrap_next(plan.tiling, &cursor, &source);
      words[row] = is_real && row < cursor.rows_left ? images[source] : (Word)0;
    }
#pragma unroll
    for (int row = 0; row < kUnwrapRows; ++row) {
      if (row < cursor.rows_left)
        patches[cursor.target + row * plan.by_row_taps.divisor] = words[row];
    }
  }
}

KERNEL unfold_windows(IN(Word, images), OUT(Word, result), UnfoldPlan plan) {
  SEEK(images), SEEK(result);
  const Tiling tiling = plan.windows.tiling;
  const WindowAxis rows = tiling.rows, columns = tiling.columns;
  const int windows = window_count(tiling);
  const long total = plan.windows.planes * windows;
  FOR_EACH_GROUP(group, plan.group_count) {
    const Division slice = divide(group, plan.by_slices);
    const long first = slice.quotient * GROUP * kUnfoldWindows + get_local_id(0);
    if (first >= total) continue;
    const int first_row = (int)(slice.remainder * plan.slice_rows);
    const int row_count = least(plan.slice_rows, rows.size - first_row);

    global const Word* from[kUnfoldWindows];
    global Word* to[kUnfoldWindows];
    int top[kUnfoldWindows], left[kUnfoldWindows];
#pragma unroll
    for (int i = 0; i < kUnfoldWindows; ++i) {
      // Past the end, an item does its first window again.
      const WindowPlace place =
          window_place(plan.windows, first + i * GROUP < total ? first + i * GROUP : first);
      top[i] = tap_position(rows, place.row, first_row);
      left[i] = tap_position(columns, place.column, 0);
      from[i] = images + place.plane * plane_size(tiling) + (long)top[i] * columns.length + left[i];
      to[i] = result + (place.plane * tap_count(tiling) + first_row * columns.size) * windows +
              (place.row * columns.count + place.column);
    }
    for (int row = 0, down = 0; row < row_count; ++row, down += rows.dilation) {
      for (int column = 0, across = 0; column < columns.size;
           ++column, across += columns.dilation) {
        Word words[kUnfoldWindows];
#pragma unroll
        for (int i = 0; i < kUnfoldWindows; ++i) {
          const bool is_real =
              is_inside(top[i] + down, rows.length) && is_inside(left[i] + across, columns.length);
          words[i] = is_real ? from[i][down * columns.length + across] : (Word)0;
        }
#pragma unroll
        for (int i = 0; i < kUnfoldWindows; ++i) {
          *to[i] = words[i];
          to[i] += windows;
        }
      }
    }
  }
}
