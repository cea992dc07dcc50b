// Where sliding windows lie. A tap is one element of a window.
#pragma once

#include "backend/portable/prelude.h"

TERCET_NAMESPACE_BEGIN

// The core has shown that every position of every tap fits an int, as do a plane's elements, its
// windows and a window's taps.
TERCET_STRUCT(WindowAxis) {
  int length;  // Of the image, without padding.
  int size;    // Taps in a window.
  int stride;
  int dilation;
  int before;  // Padding.
  int count;   // Windows.
};

TERCET_STRUCT(Tiling) {
  WindowAxis rows;
  WindowAxis columns;
};

// From begin up to, but without, end.
TERCET_STRUCT(Range) {
  int begin;
  int end;
};

TERCET_FUNCTION int plane_size(Tiling tiling) { return tiling.rows.length * tiling.columns.length; }
TERCET_FUNCTION int window_count(Tiling tiling) { return tiling.rows.count * tiling.columns.count; }
TERCET_FUNCTION int tap_count(Tiling tiling) { return tiling.rows.size * tiling.columns.size; }

TERCET_FUNCTION int tap_position(WindowAxis axis, int window, int tap) {
  return window * axis.stride - axis.before + tap * axis.dilation;
}

TERCET_FUNCTION bool is_inside(int position, int length) {
  return (uint32_t)position < (uint32_t)length;
}

// The steps i below `count` for which first + i * step lies in 0..length-1.
TERCET_FUNCTION Range steps_inside(int first, int step, int count, int length) {
  Range range = {0, count};
  if (first < 0) range.begin = least(step == 1 ? -first : (-first - 1) / step + 1, count);
  if (first + (count - 1) * step >= length) {
    const int room = greatest(length - first, 0);
    range.end = step == 1 || room == 0 ? room : (room - 1) / step + 1;
  }
  range.end = greatest(range.end, range.begin);
  return range;
}

// The taps of one window that are not padding.
TERCET_FUNCTION Range real_taps(WindowAxis axis, int window) {
  return steps_inside(tap_position(axis, window, 0), axis.dilation, axis.size, axis.length);
}

// The windows in which one tap is not padding.
TERCET_FUNCTION Range real_windows(WindowAxis axis, int tap) {
  return steps_inside(tap_position(axis, 0, tap), axis.stride, axis.count, axis.length);
}

TERCET_NAMESPACE_END
