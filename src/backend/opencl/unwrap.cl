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

KERNEL unfold_windows(IN(Word, images), OUT(Word, result), WindowPlan plan) {
  SEEK(images), SEEK(result);
  const WindowAxis rows = plan.tiling.rows, columns = plan.tiling.columns;
  const int windows = window_count(plan.tiling);
  const long total = plan.planes * windows;
  FOR_EACH_GROUP(group, (total - 1) / (GROUP * WINDOWS_PER_ITEM) + 1) {
    const long first = group * GROUP * WINDOWS_PER_ITEM + get_local_id(0);
    if (first >= total) break;
    global const Word* from[WINDOWS_PER_ITEM];
    global Word* to[WINDOWS_PER_ITEM];
    int top[WINDOWS_PER_ITEM], left[WINDOWS_PER_ITEM];
#pragma unroll
    for (int i = 0; i < WINDOWS_PER_ITEM; ++i) {
      // Past the end, an item does its first window again.
      const WindowPlace place =
          window_place(plan, first + i * GROUP < total ? first + i * GROUP : first);
      top[i] = tap_position(rows, place.row, 0);
      left[i] = tap_position(columns, place.column, 0);
      from[i] =
          images + place.plane * plane_size(plan.tiling) + (long)top[i] * columns.length + left[i];
      to[i] = result + place.plane * windows * tap_count(plan.tiling) +
              (place.row * columns.count + place.column);
    }
    for (int row = 0, down = 0; row < rows.size; ++row, down += rows.dilation) {
      for (int column = 0, across = 0; column < columns.size;
           ++column, across += columns.dilation) {
        Word words[WINDOWS_PER_ITEM];
#pragma unroll
        for (int i = 0; i < WINDOWS_PER_ITEM; ++i) {
          const bool is_real =
              is_inside(top[i] + down, rows.length) && is_inside(left[i] + across, columns.length);
          words[i] = is_real ? from[i][down * columns.length + across] : (Word)0;
        }
#pragma unroll
        for (int i = 0; i < WINDOWS_PER_ITEM; ++i) {
          *to[i] = words[i];
          to[i] += windows;
        }
      }
    }
  }
}
