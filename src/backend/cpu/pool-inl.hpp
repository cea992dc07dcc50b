// How the pooling kernels cut planes into bands of rows, and follow windows in the lanes of a
// vector.
#if defined(TERCET_CPU_POOL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_POOL_INL
#undef TERCET_CPU_POOL_INL
#else
#define TERCET_CPU_POOL_INL
#endif

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/simd-inl.hpp"
#include "backend/portable/pool.h"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

struct RowBand {
  std::int64_t plane;
  int begin, end;
};

// A task is a band of rows in one plane.
struct RowBands {
  RowBands(std::int64_t planes, int plane_rows, std::int64_t wanted_height)
      : rows(plane_rows),
        height(static_cast<int>(std::clamp<std::int64_t>(wanted_height, 1, rows))),
        by_bands(divider_of(divide_up(rows, height))),
        count(planes * by_bands.divisor) {}

  HWY_INLINE RowBand operator[](std::int64_t task) const {
    const Division split = divide(task, by_bands);
    const int begin = static_cast<int>(split.remainder) * height;
    return {split.quotient, begin, std::min(begin + height, rows)};
  }

  int rows, height;
  Divider by_bands;
  std::int64_t count;
};

// Bands of windows whose lines stay in the first-level cache.
inline RowBands window_bands(std::int64_t planes, const Tiling& tiling) {
  return {planes, tiling.rows.count, 1024 / std::max(tiling.columns.length, tiling.columns.count)};
}

// Bands of pixels, tall enough that the rows of windows which two of them share cost little.
inline RowBands pixel_bands(std::int64_t planes, const Tiling& tiling) {
  const WindowAxis rows = tiling.rows;
  const int shared =
      (rows.size - 1) * rows.dilation / (is_adaptive(rows) ? rows.size : rows.stride);
  return {planes, rows.length,
          std::max<std::int64_t>(4096 / tiling.columns.length,
                                 std::int64_t{8} * std::min(shared, rows.count))};
}

// Rows of one value for each column. The margins hold a value that changes no result, so lanes
// whose tap is padding need no mask.
template <class T>
class MarginedLines {
 public:
  MarginedLines(int count, int width, T neutral)
      : pitch_(width + kMargin), values_(count * pitch_ + kMargin, neutral) {}

  T* operator[](int line) { return values_.data() + kMargin + line * pitch_; }

 private:
  static constexpr int kMargin = 2 * kLanes<T>;

  std::int64_t pitch_;
  std::vector<T> values_;
};

// How many lanes to move where `count` are wanted. A whole vector is faster, if it fits.
template <int lanes, class T>
HWY_INLINE int whole_if_before(const T* end, const T* at, int count) {
  return count == lanes || end - at >= lanes ? lanes : count;
}

// The windows that the lanes of one vector follow.
template <class Index>
struct WindowLanes {
  WindowLanes(const WindowAxis& columns, Divider by_count, int first)
      : left(tap_position(columns, first, 0)) {
    const int last = std::min(first + kLanes<Index>, columns.count) - 1;
    if (columns.stride == 1 || columns.stride == 2) {
      taps = {real_taps(columns, last).begin, real_taps(columns, first).end};
      return;
    }
    // Each lane starts at its own first pixel, however much padding lies before it.
    taps = {0, most_real_taps(columns)};
    for (int lane = 0; lane < kLanes<Index>; ++lane) {
      const int window = std::min(first + lane, last);
      const Ends pixels = real_pixels(columns, by_count, window);
      starts[lane] = pixels.first;
      ends[lane] = pixels.last + 1;
    }
  }

  // One tap of each window, from a margined line. `stride` is 1 or 2, or else 0 for a gather.
  template <int stride, class T>
  HWY_INLINE Vector<T> load_taps(const T* line, int shift) const {
    if constexpr (stride == 1) return load(line + left + shift);
    if constexpr (stride == 2) {
      return hn::ConcatEven(Tag<T>(), load(line + left + shift + kLanes<T>),
                            load(line + left + shift));
    }
    const auto x = load(starts.data()) + splat<Index>(shift), margin = splat<Index>(-1);
    return hn::GatherIndex(Tag<T>(), line,
                           hn::IfThenElse(x < load(ends.data()), hn::Max(x, margin), margin));
  }

  std::array<Index, kLanes<Index>> starts{}, ends{};  // For gathers.
  int left;
  Range taps{};  // Those that are real in some lane.
};

template <class Index>
std::vector<WindowLanes<Index>> window_lanes(const WindowAxis& columns) {
  const Divider by_count = divider_of(columns.count);
  std::vector<WindowLanes<Index>> vectors;
  vectors.reserve(divide_up(columns.count, kLanes<Index>));
  for (int first = 0; first < columns.count; first += kLanes<Index>) {
    vectors.emplace_back(columns, by_count, first);
  }
  return vectors;
}

// Calls body(first row, row count) for a window's rows, as many at a time as can be prefetched.
template <class Body>
HWY_INLINE void for_each_row_group(Ends ys, int dilation, const Body& body) {
  constexpr int kGroupRows = 16;
  const int count = (dilation == 1 ? ys.last - ys.first : (ys.last - ys.first) / dilation) + 1;
  for (int row = 0; row < count; row += kGroupRows) {
    body(ys.first + row * dilation, std::min(kGroupRows, count - row));
  }
}

// Large windows that share few pixels are read along their rows, in runs.
inline bool is_read_in_runs(const Tiling& tiling) {
  return has_lone_windows(tiling) && tiling.rows.dilation == 1 && tiling.columns.dilation == 1 &&
         (tiling.columns.size >= 16 || tiling.columns.count == 1);
}

// Evenly spaced runs of pixels in one plane.
struct PixelRuns {
  int start, length, count, pitch;
};

// Calls summarise(plane, runs) on the parts of each window, and then finish(window, summaries). The
// parts depend on the shape alone.
template <class Summary, class Summarise, class Finish>
void pool_in_runs(std::int64_t planes, const Tiling& tiling, const Summarise& summarise,
                  const Finish& finish) {
  constexpr int kPartPixels = 8192;
  const WindowAxis rows = tiling.rows, columns = tiling.columns;
  const int part_rows = std::max(kPartPixels / most_real_taps(columns), 1);
  const std::int64_t parts = divide_up(most_real_taps(rows), part_rows);
  const std::int64_t windows = planes * window_count(tiling);
  const Divider by_parts = divider_of(parts), by_windows = divider_of(window_count(tiling));
  const Divider by_rows = divider_of(rows.count), by_columns = divider_of(columns.count);
  std::vector<Summary> summaries(parts > 1 ? windows * parts : 0);
  const std::int64_t cost =
      std::int64_t{4} * most_real_taps(rows) * most_real_taps(columns) / parts;
  parallel_for(windows * parts, cost, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t task = begin; task < end; ++task) {
      const Division part = divide(task, by_parts), plane = divide(part.quotient, by_windows);
      const Division place = divide(plane.remainder, by_columns);
      const Ends ys = real_pixels(rows, by_rows, static_cast<int>(place.quotient));
      const Ends xs = real_pixels(columns, by_columns, static_cast<int>(place.remainder));
      const int top =
          std::min(ys.first + static_cast<int>(part.remainder) * part_rows, ys.last + 1);
      PixelRuns runs{top * columns.length + xs.first, xs.last - xs.first + 1,
                     std::min(part_rows, ys.last + 1 - top), columns.length};
      if (runs.length == runs.pitch && runs.count > 0)
        runs = {runs.start, runs.length * runs.count, 1, 0};
      const Summary summary = summarise(plane.quotient, runs);
      if (parts > 1) {
        summaries[task] = summary;
      } else {
        finish(task, std::span(&summary, 1));
      }
    }
  });
  for (std::int64_t window = 0; parts > 1 && window < windows; ++window) {
    finish(window, std::span<const Summary>(summaries).subspan(window * parts, parts));
  }
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
