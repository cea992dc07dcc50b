// What GPU threads do to find maxima or means, in CUDA and in OpenCL alike.
//
// A thread takes a column of windows. It summarises each row of pixels once, for all its windows
// that hold the row, and neighbouring threads read neighbouring pixels. The commonest windows are
// unrolled, so that all loads are in flight at once. A large window that shares few pixels goes to
// a team instead, and a huge one to several, whose summaries a second kernel merges.
#pragma once

#include "backend/portable/group_prelude.h"
#include "backend/portable/pool_plan.h"

TERCET_NAMESPACE_BEGIN

#ifdef __OPENCL_C_VERSION__
enum { kGroup = GROUP, kAverages = AVERAGES };
#if AVERAGES
typedef Real Value;
TERCET_FUNCTION Value value_of(T element) { return widen(element); }
#else
typedef Key Value;
TERCET_FUNCTION Value value_of(T element) { return key_of(element); }
#endif
TERCET_FUNCTION T narrow_exactly(Value value) { return (T)value; }
#else
template <class T, bool kAverages, int kGroup>
struct PoolGroup {
  using Real = RealFor<T>;
  using Value = std::conditional_t<std::is_integral_v<T> && !kAverages, T, Real>;
  TERCET_GROUP_FUNCTION Value value_of(T element) { return cuda::widen(element); }
  TERCET_GROUP_FUNCTION bool beats(Value later, Value earlier) {
    return cuda::beats(later, earlier);
  }
  TERCET_GROUP_FUNCTION T narrow(Real value) { return cuda::narrow<T>(value); }
  TERCET_GROUP_FUNCTION T narrow_exactly(Value value) {
    if constexpr (std::is_same_v<Value, T>) {
      return value;
    } else {
      return {};
    }
  }
#endif

// A sum, or a maximum and its place.
typedef struct {
  Value value;
  int pixel;
} Summary;

// At most one kind of index is not null.
typedef struct {
  TERCET_GLOBAL T* values;
  TERCET_GLOBAL int32_t* narrow_indices;
  TERCET_GLOBAL int64_t* wide_indices;
} Outputs;

// A tap that is not real comes with a pixel of the same window. A maximum may see that twice.
TERCET_GROUP_FUNCTION Summary summary_of(TERCET_GLOBAL const T* image, int pixel, bool is_real) {
  const Value value = value_of(image[pixel]);
  const Summary summary = {kAverages && !is_real ? (Value)0 : value, pixel};
  return summary;
}

TERCET_GROUP_FUNCTION Summary merged(Summary earlier, Summary later) {
  const bool wins = beats(later.value, earlier.value);
  Summary result = {wins ? later.value : earlier.value, wins ? later.pixel : earlier.pixel};
  if (kAverages) result.value = earlier.value + later.value;
  return result;
}

TERCET_GROUP_FUNCTION Summary merged_in_any_order(Summary a, Summary b) {
  if (!kAverages && b.pixel < a.pixel) return merged(b, a);
  return merged(a, b);
}

TERCET_GROUP_FUNCTION void write_window(TERCET_GLOBAL const T* image, Outputs outputs,
                                        int64_t window, Summary summary, int divisor) {
  if (kAverages) {
    outputs.values[window] = narrow((Real)summary.value / (Real)divisor);
    return;
  }
  // Narrowing would not keep the bits of a NaN.
  outputs.values[window] =
      sizeof(Value) == sizeof(T) ? narrow_exactly(summary.value) : image[summary.pixel];
  if (outputs.narrow_indices) outputs.narrow_indices[window] = summary.pixel;
  if (outputs.wide_indices) outputs.wide_indices[window] = summary.pixel;
}

TERCET_GROUP_FUNCTION void summarise_unrolled(TERCET_GLOBAL const T* image, Tiling tiling,
                                              WindowPlace place, int size, int stride,
                                              Summary* strip) {
  const int height = tiling.rows.length, width = tiling.columns.length;
  const int top = place.row * stride - tiling.rows.before;
  const int left = place.column * stride - tiling.columns.before;
  TERCET_UNROLL
  for (int down = 0; down < (kColumnWindows - 1) * stride + size; ++down) {
    const int start = clamped(top + down, 0, height - 1) * width;
    Summary row = summary_of(image, start + greatest(left, 0), left >= 0);
    TERCET_UNROLL
    for (int tap = 1; tap < size; ++tap) {
      row = merged(row, summary_of(image, start + clamped(left + tap, 0, width - 1),
                                   is_inside(left + tap, width)));
    }
    if (kAverages && !is_inside(top + down, height)) row.value = 0;
    TERCET_UNROLL
    for (int i = 0; i < kColumnWindows; ++i) {
      if (down == i * stride) strip[i] = row;
      if (down > i * stride && down < i * stride + size) strip[i] = merged(strip[i], row);
    }
  }
}

TERCET_GROUP_FUNCTION void summarise_any(TERCET_GLOBAL const T* image, WindowPlan plan,
                                         WindowPlace place, int count, Summary* strip) {
  const WindowAxis rows = plan.tiling.rows, columns = plan.tiling.columns;
  const Ends xs = real_pixels(columns, plan.by_window_columns, place.column);
  Ends ys[kColumnWindows];
  TERCET_UNROLL
  for (int i = 0; i < kColumnWindows; ++i) {
    ys[i] = real_pixels(rows, plan.by_window_rows, place.row + least(i, count - 1));
    strip[i].value = 0;
    strip[i].pixel = 0;
  }
  for (int y = ys[0].first; y <= ys[kColumnWindows - 1].last; y += rows.dilation) {
    const int start = y * columns.length;
    Summary row = summary_of(image, start + xs.first, true);
    for (int x = xs.first + columns.dilation; x <= xs.last; x += columns.dilation) {
      row = merged(row, summary_of(image, start + x, true));
    }
    TERCET_UNROLL
    for (int i = 0; i < kColumnWindows; ++i) {
      if (y == ys[i].first) strip[i] = row;
      if (y > ys[i].first && y <= ys[i].last) strip[i] = merged(strip[i], row);
    }
  }
}

TERCET_GROUP_FUNCTION void pool_strip(TERCET_GLOBAL const T* images, Outputs outputs, PoolPlan plan,
                                      int64_t thread, int form) {
  const Tiling tiling = plan.windows.tiling;
  const WindowPlace place = pool_strip_place(plan.strips, thread);
  const int count = least((int)plan.strips.height, tiling.rows.count - place.row);
  TERCET_GLOBAL const T* image = images + place.plane * plane_size(tiling);
  Summary strip[kColumnWindows];
  if (form != 0) {
    summarise_unrolled(image, tiling, place, form / 10, form % 10, strip);
    plan.counted.rows.dilation = plan.counted.columns.dilation = 1;  // Now known when compiling.
  } else {
    summarise_any(image, plan.windows, place, count, strip);
  }
  const int64_t first =
      place.plane * window_count(tiling) + (place.row * tiling.columns.count + place.column);
  const int across = real_tap_count(plan.counted.columns, place.column);
  TERCET_UNROLL
  for (int i = 0; i < kColumnWindows; ++i) {
    if (i >= count) continue;
    write_window(image, outputs, first + i * tiling.columns.count, strip[i],
                 across * real_tap_count(plan.counted.rows, place.row + i));
  }
}

// A team's members take the taps of one part of a window in turn.
TERCET_GROUP_FUNCTION Summary summarise_part(TERCET_GLOBAL const T* image, PoolPlan plan,
                                             WindowPlace place, int part, int member) {
  const WindowAxis rows = plan.windows.tiling.rows, columns = plan.windows.tiling.columns;
  const Ends ys = real_pixels(rows, plan.windows.by_window_rows, place.row);
  const Ends xs = real_pixels(columns, plan.windows.by_window_columns, place.column);
  const int width = (int)plan.by_width.divisor;
  const int height =
      (rows.dilation == 1 ? ys.last - ys.first : (ys.last - ys.first) / rows.dilation) + 1;
  const int begin = part * plan.part_taps, count = least(plan.part_taps, width * height - begin);
  Summary summary = summary_of(image, ys.first * columns.length + xs.first, false);
#pragma unroll 4
  for (int at = member; at < count; at += 1 << plan.team_shift) {
    const int down = quotient_of(begin + at, plan.by_width);
    const int x = xs.first + (begin + at - down * width) * columns.dilation;
    const int pixel = (ys.first + down * rows.dilation) * columns.length + least(x, xs.last);
    summary = merged(summary, summary_of(image, pixel, x <= xs.last));
  }
  return summary;
}

// Windows of several parts leave their summaries in `parts`, for a launch that `is_merging`.
TERCET_GROUP_FUNCTION void pool_in_teams(TERCET_GLOBAL const T* images, Outputs outputs,
                                         TERCET_GLOBAL Summary* parts, PoolPlan plan,
                                         bool is_merging, int64_t group, int item,
                                         TERCET_LOCAL Summary* shared) {
  const int team = 1 << plan.team_shift, member = item & (team - 1);
  const int part_count = (int)plan.by_parts.divisor;
  const int64_t task = (group * kGroup + item) >> plan.team_shift;
  const Division split = divide(task, plan.by_parts);
  const int64_t window = is_merging ? task : split.quotient;
  const bool is_wanted = window < plan.window_total;
  const WindowPlace place = window_place(plan.windows, is_wanted ? window : 0);
  TERCET_GLOBAL const T* image = images + place.plane * plane_size(plan.windows.tiling);

  Summary summary = {0, 0};
  if (is_wanted && is_merging) {
    if (!kAverages) summary = parts[window * part_count];
    for (int part = member; part < part_count; part += team) {
      summary = merged_in_any_order(summary, parts[window * part_count + part]);
    }
  } else if (is_wanted) {
    summary = summarise_part(image, plan, place, (int)split.remainder, member);
  }
  shared[item] = summary;
  for (int step = team / 2; step > 0; step /= 2) {
    TERCET_SYNC();
    if (member < step) shared[item] = merged_in_any_order(shared[item], shared[item + step]);
  }
  const Summary whole = shared[item];
  TERCET_SYNC();
  if (is_wanted && member == 0) {
    if (part_count > 1 && !is_merging) {
      parts[task] = whole;
    } else {
      write_window(image, outputs, window, whole,
                   real_tap_count(plan.counted.rows, place.row) *
                       real_tap_count(plan.counted.columns, place.column));
    }
  }
}

#ifndef __OPENCL_C_VERSION__
}
;
#endif

TERCET_NAMESPACE_END
