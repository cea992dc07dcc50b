// What GPU threads do to find maxima or means, in CUDA and in OpenCL alike.
//
// A thread takes a column of windows in one channel. It summarises each row of pixels once, for all
// its windows that hold the row, and neighbouring threads read neighbouring elements. The commonest
// windows are unrolled, so that all loads are in flight at once. A large window that shares few
// pixels goes to a team instead, and a huge one to several, whose summaries a second launch merges.
#pragma once

#include "backend/portable/group_prelude.h"
#include "backend/portable/pool_plan.h"

TERCET_NAMESPACE_BEGIN

#ifdef __OPENCL_C_VERSION__
enum { kGroup = GROUP, kAverages = AVERAGES };
#if defined(INTEGER) && !AVERAGES
typedef T Value;
#else
typedef Real Value;
#endif
TERCET_FUNCTION T narrow_exactly(Value value) { return (T)value; }
#else
template <class T, bool kAverages, int kGroup>
struct PoolGroup {
  using Real = RealFor<T>;
  using Value = std::conditional_t<std::is_integral_v<T> && !kAverages, T, Real>;
  TERCET_GROUP_FUNCTION Value widen(T element) { return cuda::widen(element); }
  TERCET_GROUP_FUNCTION T narrow(Real value) { return cuda::narrow<T>(value); }
  TERCET_GROUP_FUNCTION T narrow_exactly(Value value) {
    if constexpr (std::is_same_v<Value, T>) {
      return value;
    } else {
      return {};
    }
  }
#endif

// A sum, or a maximum and its place: its pixel times the number of channels.
typedef struct {
  Value value;
  int place;
} Summary;

// At most one kind of index is not null.
typedef struct {
  TERCET_GLOBAL T* values;
  TERCET_GLOBAL int32_t* narrow_indices;
  TERCET_GLOBAL int64_t* wide_indices;
} Outputs;

// One channel of one image.
typedef struct {
  TERCET_GLOBAL const T* elements;
  int channels;
  int pitch;  // From row to row.
} Plane;

TERCET_GROUP_FUNCTION Plane plane_of(TERCET_GLOBAL const T* images, PoolPlan plan, int64_t image,
                                     int channel) {
  const Tiling tiling = plan.windows.tiling;
  const int channels = (int)plan.strips.by_channels.divisor;
  const int64_t start = image * (plane_size(tiling) * channels) + channel;
  const Plane plane = {TERCET_MOVED(const T, images, start), channels,
                       tiling.columns.length * channels};
  return plane;
}

// A tap that is not real comes with a pixel of the same window. A maximum may see that twice.
TERCET_GROUP_FUNCTION Summary summary_of(Plane plane, int place, bool is_real) {
  const Value value = widen(plane.elements[place]);
  const Summary summary = {kAverages && !is_real ? (Value)0 : value, place};
  return summary;
}

// NaN is the greatest value.
TERCET_GROUP_FUNCTION Summary merged(Summary earlier, Summary later) {
  const bool wins = !(later.value <= earlier.value) & (earlier.value == earlier.value);
  Summary result = {wins ? later.value : earlier.value, wins ? later.place : earlier.place};
  if (kAverages) result.value = earlier.value + later.value;
  return result;
}

TERCET_GROUP_FUNCTION Summary merged_in_any_order(Summary a, Summary b) {
  if (!kAverages && b.place < a.place) return merged(b, a);
  return merged(a, b);
}

TERCET_GROUP_FUNCTION void write_window(Plane plane, Outputs outputs, PoolPlan plan, int64_t at,
                                        Summary summary, int row, int column) {
  if (kAverages) {
    const int taps =
        real_tap_count(plan.counted.rows, row) * real_tap_count(plan.counted.columns, column);
    outputs.values[at] = narrow((Real)summary.value / (Real)taps);
    return;
  }
  // Narrowing would not keep the bits of a NaN.
  outputs.values[at] =
      sizeof(Value) == sizeof(T) ? narrow_exactly(summary.value) : plane.elements[summary.place];
  const uint32_t pixel = quotient_of(summary.place, plan.strips.by_channels);
  if (outputs.narrow_indices) outputs.narrow_indices[at] = pixel;
  if (outputs.wide_indices) outputs.wide_indices[at] = pixel;
}

TERCET_GROUP_FUNCTION void summarise_unrolled(Plane plane, Tiling tiling, PoolPlace place, int form,
                                              int count, Summary* strip) {
  const int size = form / 10, stride = form % 10;
  const int height = tiling.rows.length, width = tiling.columns.length;
  const int top = place.row * stride - tiling.rows.before;
  const int left = place.column * stride - tiling.columns.before;
  TERCET_UNROLL
  for (int down = 0; down < (count - 1) * stride + size; ++down) {
    const int start = clamped(top + down, 0, height - 1) * plane.pitch;
    Summary row = summary_of(plane, start + greatest(left, 0) * plane.channels, left >= 0);
    TERCET_UNROLL
    for (int tap = 1; tap < size; ++tap) {
      const int x = clamped(left + tap, 0, width - 1);
      row = merged(row, summary_of(plane, start + x * plane.channels, x == left + tap));
    }
    if (kAverages && !is_inside(top + down, height)) row.value = 0;
    TERCET_UNROLL
    for (int i = 0; i < count; ++i) {
      if (down == i * stride) strip[i] = row;
      if (down > i * stride && down < i * stride + size) strip[i] = merged(strip[i], row);
    }
  }
}

TERCET_GROUP_FUNCTION Summary with_taps(Summary row, Plane plane, int start, int step, int last,
                                        int count) {
  TERCET_UNROLL
  for (int i = 1; i <= count; ++i) {
    row = merged(row, summary_of(plane, least(i, last) * step + start, i <= last));
  }
  return row;
}

// Several taps are loaded at a time.
TERCET_GROUP_FUNCTION Summary summarise_row(Plane plane, int start, int step, int count) {
  Summary row = summary_of(plane, start, true);
  int done = 0;
#pragma unroll 1
  for (; count - done > 5; done += 8) {
    row = with_taps(row, plane, start + done * step, step, count - 1 - done, 8);
  }
  if (count - done > 1) row = with_taps(row, plane, start + done * step, step, count - 1 - done, 4);
  return row;
}

TERCET_GROUP_FUNCTION void summarise_any(Plane plane, WindowPlan plan, PoolPlace place, int form,
                                         int count, Summary* strip) {
  const WindowAxis rows = plan.tiling.rows, columns = plan.tiling.columns;
  const PoolSpan xs = real_span(columns, plan.by_window_columns, place.column);
  const int left = xs.first * plane.channels;
  const int step = least(columns.dilation, columns.length) * plane.channels;
  Ends ys[kColumnWindows];
  TERCET_UNROLL
  for (int i = 0; i < kColumnWindows; ++i) {
    ys[i] = i > 0 && i >= count ? ys[greatest(i - 1, 0)]
                                : real_pixels(rows, plan.by_window_rows, place.row + i);
    strip[i] = summary_of(plane, ys[i].first * plane.pitch + left, false);
  }
  // Unrolled rows are loaded two at a time.
  const int last = ys[kColumnWindows - 1].last, at_once = form == kRowForm ? 2 : 1;
#pragma unroll 1
  for (int top = ys[0].first; top <= last; top += at_once * rows.dilation) {
    TERCET_UNROLL
    for (int down = 0; down < at_once; ++down) {
      const int y = top + down, start = least(y, last) * plane.pitch + left;
      const Summary row = form == kRowForm ? with_taps(summary_of(plane, start, true), plane, start,
                                                       step, xs.count - 1, kRowForm - 1)
                                           : summarise_row(plane, start, step, xs.count);
      TERCET_UNROLL
      for (int i = 0; i < kColumnWindows; ++i) {
        if (y >= ys[i].first && y <= ys[i].last) strip[i] = merged(strip[i], row);
      }
    }
  }
}

TERCET_GROUP_FUNCTION void pool_strip(TERCET_GLOBAL const T* images, Outputs outputs, PoolPlan plan,
                                      int64_t thread, int form) {
  const Tiling tiling = plan.windows.tiling;
  const PoolPlace place = pool_strip_place(plan.strips, thread);
  const int count = least((int)plan.strips.height, tiling.rows.count - place.row);
  const Plane plane = plane_of(images, plan, place.image, place.channel);
  Summary strip[kMostColumnWindows];
  if (form != 0) {  // These are then known when compiling.
    plan.windows.tiling.rows.dilation = plan.windows.tiling.columns.dilation = 1;
    plan.counted.rows.dilation = plan.counted.columns.dilation = 1;
  }
  if (form == 22 && plan.strips.height == 1) {
    summarise_unrolled(plane, tiling, place, form, 1, strip);
  } else if (form > kRowForm) {
    summarise_unrolled(plane, tiling, place, form, strip_windows(form), strip);
  } else {
    summarise_any(plane, plan.windows, place, form, count, strip);
  }
  const int pitch = (int)plan.strips.by_row.divisor;
  int64_t at = place.image * (tiling.rows.count * pitch) +
               (place.row * pitch + place.column * plane.channels + place.channel);
  TERCET_UNROLL
  for (int i = 0; i < strip_windows(form); ++i, at += pitch) {
    if (i < count) write_window(plane, outputs, plan, at, strip[i], place.row + i, place.column);
  }
}

// The taps of a window that fall to one of the threads that share it.
TERCET_GROUP_FUNCTION Summary summarise_share(Plane plane, PoolPlan plan, WindowPlace place,
                                              int sharer) {
  const WindowAxis rows = plan.windows.tiling.rows, columns = plan.windows.tiling.columns;
  const PoolSpan ys = real_span(rows, plan.windows.by_window_rows, place.row);
  const PoolSpan xs = real_span(columns, plan.windows.by_window_columns, place.column);
  const int corner = ys.first * plane.pitch + xs.first * plane.channels;
  const int row_step = least(rows.dilation, rows.length) * plane.pitch;
  const int step = least(columns.dilation, columns.length) * plane.channels;
  const int across = 1 << plan.across_shift, tap = sharer & (across - 1);
  const int count = (xs.count - tap + across - 1) >> plan.across_shift;
  Summary summary = summary_of(plane, corner, false);
  for (int row = sharer >> plan.across_shift; row < ys.count && count > 0;
       row += 1 << (plan.share_shift - plan.across_shift)) {
    summary = merged(summary, summarise_row(plane, corner + row * row_step + tap * step,
                                            count > 1 ? step * across : 0, count));
  }
  return summary;
}

// Windows of several parts leave their summaries in `parts`, for a launch that `is_merging`.
// Neighbouring items are in one team, unless they can read neighbouring channels for several.
TERCET_GROUP_FUNCTION void pool_in_teams(TERCET_GLOBAL const T* images, Outputs outputs,
                                         TERCET_GLOBAL Summary* parts, PoolPlan plan,
                                         bool is_merging, int64_t group, int item,
                                         TERCET_LOCAL Summary* shared) {
  const int channels = (int)plan.strips.by_channels.divisor;
  const int shift = is_merging ? plan.merging_shift : plan.team_shift;
  const int team = 1 << shift, teams = kGroup >> shift;
  const bool is_woven = channels > 1 && !is_merging;
  const int member = is_woven ? (item << shift) / kGroup : item & (team - 1);
  const int64_t task = group * teams + (is_woven ? item & (teams - 1) : item >> shift);

  const int parts_each = part_count(plan);
  const Division channel = divide(task, plan.strips.by_channels);
  const int part = (int)channel.quotient & (parts_each - 1);
  const int64_t window = channel.quotient >> (is_merging ? 0 : plan.share_shift - plan.team_shift);
  const int64_t at = window * channels + channel.remainder;
  const bool is_wanted = at < plan.outputs;
  const WindowPlace place = window_place(plan.windows, is_wanted ? window : 0);
  const Plane plane = plane_of(images, plan, place.plane, (int)channel.remainder);

  Summary summary = {0, 0};
  if (is_wanted && is_merging) {
    summary = parts[at * parts_each + member];
    for (int other = member + team; other < parts_each; other += team) {
      summary = merged_in_any_order(summary, parts[at * parts_each + other]);
    }
  } else if (is_wanted) {
    summary = summarise_share(plane, plan, place, part * team + member);
  }
  for (int step = team / 2; step > 0; step /= 2) {
    if (member >= step && member < 2 * step) shared[item] = summary;
    TERCET_SYNC();
    if (member < step) {
      summary = merged_in_any_order(summary, shared[item + step * (is_woven ? teams : 1)]);
    }
  }
  TERCET_SYNC();
  if (is_wanted && member == 0) {
    if (parts_each > 1 && !is_merging) {
      parts[at * parts_each + part] = summary;
    } else {
      write_window(plane, outputs, plan, at, summary, place.row, place.column);
    }
  }
}

#ifndef __OPENCL_C_VERSION__
}
;
#endif

TERCET_NAMESPACE_END
