// The windows of pooling, which either slide or are adaptive: spread evenly over the image.
#pragma once

#include "backend/portable/window_cover.h"

TERCET_NAMESPACE_BEGIN

// Marks an axis whose window i runs from floor(i * length / count) up to
// ceil((i + 1) * length / count). Its size is that of the widest.
enum { kAdaptiveStride = 0 };

TERCET_FUNCTION bool is_adaptive(WindowAxis axis) { return axis.stride == kAdaptiveStride; }

// A first and a last pixel, or window.
TERCET_STRUCT(Ends) { int first, last; };

// The pieces that piece `at` touches, where one line is cut evenly in two ways: into as many pieces
// as `by_own` divides by, and into `others`.
TERCET_FUNCTION Ends pieces_under(int at, Divider by_own, int others) {
  const int64_t start = (int64_t)at * others;
  const Ends ends = {(int)divide(start, by_own).quotient,
                     (int)divide(start + others - 1, by_own).quotient};
  return ends;
}

// The pixels of a window's first and last real taps.
TERCET_FUNCTION Ends real_pixels(WindowAxis axis, Divider by_count, int window) {
  if (is_adaptive(axis)) return pieces_under(window, by_count, axis.length);
  const Range taps = real_taps(axis, window);
  const Ends pixels = {tap_position(axis, window, taps.begin),
                       tap_position(axis, window, taps.end - 1)};
  return pixels;
}

TERCET_FUNCTION int real_tap_count(WindowAxis axis, int window) {
  const Range taps = real_taps(axis, window);
  return taps.end - taps.begin;
}

// Evenly spaced pixels, or windows.
TERCET_STRUCT(PoolSpan) { int first, count; };

// The pixels of a window's real taps, which lie the dilation apart.
TERCET_FUNCTION PoolSpan real_span(WindowAxis axis, Divider by_count, int window) {
  const Ends pixels = real_pixels(axis, by_count, window);
  const PoolSpan span = {pixels.first, is_adaptive(axis) ? pixels.last - pixels.first + 1
                                                         : real_tap_count(axis, window)};
  return span;
}

TERCET_FUNCTION int most_real_taps(WindowAxis axis) {
  return least(axis.size, (axis.length - 1) / axis.dilation + 1);
}

// An axis as a backward pass sees it.
TERCET_STRUCT(PoolAxis) {
  CoverAxis cover;
  Divider by_count, by_length;
};

TERCET_FUNCTION PoolAxis plan_pool_axis(WindowAxis axis) {
  WindowAxis sliding = axis;
  sliding.stride = greatest(axis.stride, 1);
  PoolAxis plan = {plan_cover(sliding), divider_of(axis.count), divider_of(axis.length)};
  plan.cover.axis = axis;
  return plan;
}

// The windows that hold a pixel, cover.window_step apart. If none does, last is below first.
TERCET_FUNCTION Ends holding_windows(PoolAxis plan, int pixel) {
  const WindowAxis axis = plan.cover.axis;
  if (is_adaptive(axis)) return pieces_under(pixel, plan.by_length, axis.count);
  const Cover cover = cover_of(plan.cover, pixel);
  const Ends windows = {cover.window, cover.window + (cover.count - 1) * plan.cover.window_step};
  return windows;
}

// The windows whose span meets a run of pixels.
TERCET_FUNCTION Ends spanning_windows(PoolAxis plan, Ends pixels) {
  const WindowAxis axis = plan.cover.axis;
  Ends windows;
  if (is_adaptive(axis)) {
    windows.first = pieces_under(pixels.first, plan.by_length, axis.count).first;
    windows.last = pieces_under(pixels.last, plan.by_length, axis.count).last;
  } else {
    const int past = pixels.first + axis.before - (axis.size - 1) * axis.dilation - 1;
    windows.first = past < 0 ? 0 : quotient_of(past, plan.cover.by_stride) + 1;
    windows.last =
        least(quotient_of(pixels.last + axis.before, plan.cover.by_stride), axis.count - 1);
  }
  return windows;
}

// Whether windows are large and share few pixels. Parallel work is then found within each window,
// where otherwise it is found across neighbouring ones.
TERCET_FUNCTION bool has_lone_windows(Tiling tiling) {
  const int64_t width = most_real_taps(tiling.columns), taps = width * most_real_taps(tiling.rows);
  if (taps < 32 || width < least(tiling.columns.length, 4)) return false;
  return taps * window_count(tiling) <= (int64_t)4 * plane_size(tiling);
}

// Whether lone windows are so wide, flat or large that they are best read along their rows. That
// adds in an order which only a planar image serves well.
TERCET_FUNCTION bool has_long_windows(Tiling tiling) {
  const int width = most_real_taps(tiling.columns), height = most_real_taps(tiling.rows);
  return has_lone_windows(tiling) && tiling.rows.dilation == 1 && tiling.columns.dilation == 1 &&
         (width / 8 >= least(height, 8) || width * height > 4096);
}

TERCET_NAMESPACE_END
