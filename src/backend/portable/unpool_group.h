// What GPU threads do in the backward passes of pooling, in CUDA and in OpenCL alike.
//
// A thread takes a column of pixels in one channel, and gathers from the windows that hold them, in
// row-major order and once each. Neighbouring threads write neighbouring elements. The commonest
// windows are unrolled, so that all loads are in flight at once.
#pragma once

#include "backend/portable/group_prelude.h"
#include "backend/portable/pool_plan.h"

TERCET_NAMESPACE_BEGIN

#ifdef __OPENCL_C_VERSION__
enum { kAverages = AVERAGES };
typedef INDEX Index;
#define fetch(from) (*(from))
#else
template <class T, class Index, bool kAverages>
struct SpreadGroup {
  using Real = RealFor<T>;
  TERCET_GROUP_FUNCTION Real widen(T element) { return cuda::widen(element); }
  TERCET_GROUP_FUNCTION T narrow(Real value) { return cuda::narrow<T>(value); }

  // Through the read-only path, which the compiler does not choose for a moved pointer.
  template <class Element>
  TERCET_GROUP_FUNCTION Element fetch(const Element* from) {
    if constexpr (std::is_class_v<Element>) {
      return {__ldg(&from->bits)};
    } else {
      return __ldg(from);
    }
  }
#endif

// Those of one channel of one image. An average has no indices.
typedef struct {
  TERCET_GLOBAL const T* grads;
  TERCET_GLOBAL const Index* indices;
  int channels;
} Sources;

// What a window passes on, and for a maximum, to which pixel. Means pass on a row of windows at
// once.
typedef struct {
  Real value;
  uint32_t pixel;
} Share;

// Pixels are unsigned because a strip may hang over the plane. Those sums are never stored.
typedef struct {
  Real sums[kColumnPixels];
  uint32_t first_pixel, width;
} Strip;

// Whole windows share one division.
TERCET_GROUP_FUNCTION Real weighed(Real value, WindowAxis counted, int window) {
  const int taps = real_tap_count(counted, window);
  if (taps != counted.size) return value / (Real)taps;
  return value * (1 / (Real)counted.size);
}

TERCET_GROUP_FUNCTION Share share_of(Sources sources, WindowAxis columns, int row, int column) {
  const int at = (row * columns.count + column) * sources.channels;
  Share share = {widen(fetch(sources.grads + at)), 0};
  if (!kAverages) {
    const int64_t index = fetch(sources.indices + at);
    share.pixel = index >> 32 == 0 ? (uint32_t)index : 0xFFFFFFFF;
  }
  return share;
}

// `held` are the rows of the strip that the share's window holds.
TERCET_GROUP_FUNCTION void add_share(Strip* strip, Share share, Ends held) {
  TERCET_UNROLL
  for (int i = 0; i < kColumnPixels; ++i) {
    const bool is_named = kAverages || share.pixel == strip->first_pixel + i * strip->width;
    if (i >= held.first && i <= held.last && is_named) strip->sums[i] += share.value;
  }
}

// For unrolled windows, whose few divisors are known when compiling.
TERCET_GROUP_FUNCTION Real weight_of(WindowAxis counted, int window, int size, int stride) {
  const int first = window * stride - counted.before;
  const int taps = least(first + size, counted.length) - greatest(first, 0);
  Real weight = taps == 1 ? 1 : 1.0f / 2;
  if (size >= 3 && taps == 3) weight = 1.0f / 3;
  if (size >= 4 && taps == 4) weight = 1.0f / 4;
  if (size >= 5 && taps == 5) weight = 1.0f / 5;
  return weight;
}

TERCET_GROUP_FUNCTION void gather_unrolled(Sources sources, SpreadPlan plan, PoolPlace place,
                                           int size, int stride, Strip* strip) {
  const WindowAxis rows = plan.rows.cover.axis, columns = plan.columns.cover.axis;
  const int reach = (size - 1) / stride;
  const uint32_t position = place.column + columns.before;
  TERCET_UNROLL
  for (int down = -reach; down < kColumnPixels / stride; ++down) {
    const int row = (int)((uint32_t)place.row / stride) + down;
    const Ends held = {down * stride, down * stride + size - 1};
    Share total = {0, 0};
    TERCET_UNROLL
    for (int across = -reach; across <= 0; ++across) {
      const int column = (int)(position / stride) + across;
      const bool is_held = is_inside(row, rows.count) && is_inside(column, columns.count) &&
                           (int)(position % stride) - across * stride < size;
      Share share = share_of(sources, columns, clamped(row, 0, rows.count - 1),
                             clamped(column, 0, columns.count - 1));
      if (!is_held) share.value = 0;
      total.value += share.value * weight_of(plan.counted.columns, column, size, stride);
      if (!kAverages) add_share(strip, share, held);
    }
    total.value *= weight_of(plan.counted.rows, row, size, stride);
    if (kAverages) add_share(strip, total, held);
  }
}

TERCET_GROUP_FUNCTION void gather_any(Sources sources, SpreadPlan plan, PoolPlace place,
                                      Strip* strip) {
  const WindowAxis rows = plan.rows.cover.axis;
  const Ends pixels = {place.row, least(place.row + kColumnPixels, rows.length) - 1};
  Ends down = spanning_windows(plan.rows, pixels);
  if (rows.dilation > 1) down = holding_windows(plan.rows, place.row);
  const Ends across = holding_windows(plan.columns, place.column);
  for (int row = down.first; row <= down.last; row += plan.rows.cover.window_step) {
    const Ends ys = real_pixels(rows, plan.rows.by_count, row);
    const Ends held = {ys.first - place.row, ys.last - place.row};
    Share total = {0, 0};
#pragma unroll 1
    for (int column = across.first; column <= across.last;
         column += plan.columns.cover.window_step) {
      const Share share = share_of(sources, plan.columns.cover.axis, row, column);
      if (kAverages) total.value += weighed(share.value, plan.counted.columns, column);
      if (!kAverages) add_share(strip, share, held);
    }
    if (kAverages) {
      total.value = weighed(total.value, plan.counted.rows, row);
      add_share(strip, total, held);
    }
  }
}

TERCET_GROUP_FUNCTION void spread_strip(TERCET_GLOBAL const T* grads,
                                        TERCET_GLOBAL const Index* indices, TERCET_GLOBAL T* images,
                                        SpreadPlan plan, int64_t thread, int form) {
  const Tiling tiling = {plan.rows.cover.axis, plan.columns.cover.axis};
  const PoolPlace place = pool_strip_place(plan.strips, thread);
  const int channels = (int)plan.strips.by_channels.divisor;
  const int64_t start = place.image * (window_count(tiling) * channels) + place.channel;
  const Sources sources = {TERCET_MOVED(const T, grads, start),
                           kAverages ? indices : TERCET_MOVED(const Index, indices, start),
                           channels};
  const int top = form != 0 ? place.row - tiling.rows.before : place.row;
  const uint32_t width = tiling.columns.length;
  Strip strip = {{0}, (uint32_t)top * width + place.column, width};
  if (form != 0) {
    gather_unrolled(sources, plan, place, form / 10, form % 10, &strip);
  } else {
    gather_any(sources, plan, place, &strip);
  }
  const int pitch = (int)plan.strips.by_row.divisor;
  const int64_t corner =
      place.image * (tiling.rows.length * pitch) + (place.column * channels + place.channel);
  TERCET_GLOBAL T* column = TERCET_MOVED(T, images, corner);
  TERCET_UNROLL
  for (int i = 0; i < kColumnPixels; ++i) {
    if (is_inside(top + i, tiling.rows.length) && (form != 0 || i < (int)plan.strips.height)) {
      column[(top + i) * pitch] = narrow(strip.sums[i]);
    }
  }
}

#ifndef __OPENCL_C_VERSION__
}
;
#endif

TERCET_NAMESPACE_END
