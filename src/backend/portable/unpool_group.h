// What GPU threads do in the backward passes of pooling, in CUDA and in OpenCL alike.
//
// A thread takes a column of pixels and gathers from the windows that hold them, in row-major order
// and once each. Neighbouring threads write neighbouring pixels, whatever the width. The commonest
// windows are unrolled, so that all loads are in flight at once.
#pragma once

#include "backend/portable/group_prelude.h"
#include "backend/portable/pool_plan.h"

TERCET_NAMESPACE_BEGIN

#ifdef __OPENCL_C_VERSION__
enum { kAverages = AVERAGES };
typedef INDEX Index;
#else
template <class T, class Index, bool kAverages>
struct SpreadGroup {
  using Real = RealFor<T>;
  TERCET_GROUP_FUNCTION Real widen(T element) { return cuda::widen(element); }
  TERCET_GROUP_FUNCTION T narrow(Real value) { return cuda::narrow<T>(value); }
#endif

// Those of one plane. An average has no indices.
typedef struct {
  TERCET_GLOBAL const T* grads;
  TERCET_GLOBAL const Index* indices;
  int64_t start;
} Sources;

// What a window passes on, and for a maximum, to which pixel.
typedef struct {
  Real value;
  uint32_t pixel;
} Share;

TERCET_GROUP_FUNCTION Share share_of(Sources sources, Tiling counted, int row, int column) {
  const int64_t window = sources.start + (row * counted.columns.count + column);
  Share share = {widen(sources.grads[window]), 0};
  if (kAverages) {
    share.value /=
        (Real)(real_tap_count(counted.rows, row) * real_tap_count(counted.columns, column));
  } else {
    const int64_t index = sources.indices[window];
    share.pixel = index >> 32 == 0 ? (uint32_t)index : 0xFFFFFFFF;
  }
  return share;
}

// Pixels are unsigned because a strip may hang over the plane. Those sums are never stored.
TERCET_GROUP_FUNCTION Real with_share(Real sum, Share share, uint32_t pixel, bool is_held) {
  return is_held && (kAverages || share.pixel == pixel) ? sum + share.value : sum;
}

TERCET_GROUP_FUNCTION void gather_unrolled(Sources sources, SpreadPlan plan, WindowPlace place,
                                           int size, int stride, Real* sums) {
  const WindowAxis rows = plan.rows.cover.axis, columns = plan.columns.cover.axis;
  plan.counted.rows.dilation = plan.counted.columns.dilation = 1;  // Now known when compiling.
  const int reach = (size - 1) / stride, position = place.column + columns.before;
  const uint32_t width = columns.length;
  const uint32_t first_pixel = (uint32_t)(place.row - rows.before) * width + place.column;
  TERCET_UNROLL
  for (int down = -reach; down < kColumnPixels / stride; ++down) {
    const int row = place.row / stride + down;
    TERCET_UNROLL
    for (int across = -reach; across <= 0; ++across) {
      const int column = position / stride + across;
      const bool is_held = is_inside(row, rows.count) && is_inside(column, columns.count) &&
                           position - column * stride < size;
      const Share share = share_of(sources, plan.counted, clamped(row, 0, rows.count - 1),
                                   clamped(column, 0, columns.count - 1));
      TERCET_UNROLL
      for (int i = 0; i < kColumnPixels; ++i) {
        if (is_inside(i - down * stride, size)) {
          sums[i] = with_share(sums[i], share, first_pixel + i * width, is_held);
        }
      }
    }
  }
}

TERCET_GROUP_FUNCTION void gather_any(Sources sources, SpreadPlan plan, WindowPlace place,
                                      Real* sums) {
  const WindowAxis rows = plan.rows.cover.axis;
  const uint32_t width = plan.columns.cover.axis.length;
  const uint32_t first_pixel = place.row * width + place.column;
  const Ends strip = {place.row, least(place.row + kColumnPixels, rows.length) - 1};
  Ends down = spanning_windows(plan.rows, strip);
  if (rows.dilation > 1) down = holding_windows(plan.rows, place.row);
  const Ends across = holding_windows(plan.columns, place.column);
  for (int row = down.first; row <= down.last; row += plan.rows.cover.window_step) {
    const Ends ys = real_pixels(rows, plan.rows.by_count, row);
    for (int column = across.first; column <= across.last;
         column += plan.columns.cover.window_step) {
      const Share share = share_of(sources, plan.counted, row, column);
      TERCET_UNROLL
      for (int i = 0; i < kColumnPixels; ++i) {
        sums[i] = with_share(sums[i], share, first_pixel + i * width,
                             place.row + i >= ys.first && place.row + i <= ys.last);
      }
    }
  }
}

TERCET_GROUP_FUNCTION void spread_strip(TERCET_GLOBAL const T* grads,
                                        TERCET_GLOBAL const Index* indices, TERCET_GLOBAL T* images,
                                        SpreadPlan plan, int64_t thread, int form) {
  const Tiling tiling = {plan.rows.cover.axis, plan.columns.cover.axis};
  const WindowPlace place = pool_strip_place(plan.strips, thread);
  const Sources sources = {grads, indices, place.plane * window_count(tiling)};
  Real sums[kColumnPixels] = {0};
  if (form != 0) {
    gather_unrolled(sources, plan, place, form / 10, form % 10, sums);
  } else {
    gather_any(sources, plan, place, sums);
  }
  const int top = form != 0 ? place.row - tiling.rows.before : place.row;
  TERCET_GLOBAL T* column = images + place.plane * plane_size(tiling) + place.column;
  TERCET_UNROLL
  for (int i = 0; i < kColumnPixels; ++i) {
    if (is_inside(top + i, tiling.rows.length) && (form != 0 || i < (int)plan.strips.height)) {
      column[(top + i) * tiling.columns.length] = narrow(sums[i]);
    }
  }
}

#ifndef __OPENCL_C_VERSION__
}
;
#endif

TERCET_NAMESPACE_END
