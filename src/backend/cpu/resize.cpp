// Four rows of the target are made at a time: each is weighed down from the source into a line that
// stays in the cache, and then all are weighed across together, sharing their weights. There, a
// vector's taps are shuffled out of the few vectors that hold them, or gathered if those are many.
#define HWY_TARGET_INCLUDE "backend/cpu/resize.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <array>
#include <vector>

#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/resize_table.hpp"
#include "backend/cpu/simd-inl.hpp"
#include "backend/resize.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

constexpr int kLines = 4;

// The source columns under a strip of the target.
constexpr int kStripSpan = 4096;

// The processor fetches ahead in only so many rows.
constexpr int kRowsAtOnce = 8;

// Some source rows, and their weights.
template <class T>
struct Rows {
  using Real = RealFor<T>;

  template <int vectors>
  HWY_INLINE void weigh(int x, int count, Real* line) const {
    std::array<Vector<Real>, vectors> sums;
    for (int i = 0; i < vectors; ++i) {
      sums[i] = is_first ? splat<Real>(0) : load_real(line + x + i * kLanes<Real>, count);
    }
    for (int row = 0; row < size; ++row) {
      const T* from = starts[row] + x;
      for (int i = 0; i < vectors; ++i) {
        sums[i] = fused(splat(weights[row]), load_real(from + i * kLanes<Real>, count), sums[i]);
      }
    }
    for (int i = 0; i < vectors; ++i) store_real(sums[i], line + x + i * kLanes<Real>, count);
  }

  std::array<const T*, kRowsAtOnce> starts;
  std::array<Real, kRowsAtOnce> weights;
  int size;
  bool is_first;
};

// Sums every step-th of the rows, which lie `pitch` apart.
template <class T, class Real>
HWY_NOINLINE void weigh_down(const T* source, std::int64_t pitch, const Real* weights, int taps,
                             int step, int width, Real* line) {
  constexpr int kWidth = kLanes<Real>;
  Rows<T> rows;
  rows.is_first = true;
  for (int tap = 0; tap < taps; rows.is_first = false) {
    for (rows.size = 0; tap < taps && rows.size < kRowsAtOnce; tap += step) {
      rows.starts[rows.size] = source + tap * pitch;
      rows.weights[rows.size] = weights[tap];
      rows.size += weights[tap] != 0 ? 1 : 0;
    }
    int x = 0;
    for (; width - x >= 4 * kWidth; x += 4 * kWidth) rows.template weigh<4>(x, kWidth, line);
    for (; width - x >= kWidth; x += kWidth) rows.template weigh<1>(x, kWidth, line);
    if (x < width) rows.template weigh<1>(x, width - x, line);
  }
}

template <class Real>
using Lines = std::array<Vector<Real>, kLines>;

// `read` gives a tap of each line.
template <class Real, class Read>
HWY_INLINE Lines<Real> weigh_taps(const Real* weights, int taps, const Read& read) {
  Lines<Real> sums;
  for (auto& sum : sums) sum = splat<Real>(0);
  for (int tap = 0; tap < taps; ++tap, weights += kLanes<Real>) {
    const Vector<Real> weight = load(weights);
    const Lines<Real> values = read(tap);
    for (int line = 0; line < kLines; ++line) {
      const auto value = hn::IfThenZeroElse(weight == splat<Real>(0), values[line]);
      sums[line] = fused(weight, value, sums[line]);
    }
  }
  return sums;
}

// One vector of each line. `lines` points at the first tap of the first lane.
template <class Real>
HWY_INLINE Lines<Real> weigh_across(const Real* lines, std::int64_t pitch, const int* firsts,
                                    const Real* weights, int taps) {
  using Index = IndexFor<Real>;
  constexpr int kWidth = kLanes<Real>;
  const Tag<Real> tag;
  Vector<Index> offsets;
  if constexpr (sizeof(Index) == sizeof(int)) {
    offsets = load(firsts);
  } else {
    offsets = hn::PromoteTo(Tag<Index>(), hn::LoadU(hn::Rebind<int, Tag<Index>>(), firsts));
  }
  offsets = offsets - splat<Index>(firsts[0]);
  const int reach = firsts[kWidth - 1] - firsts[0];
  if (2 * reach >= kWidth * kWidth) {
    return weigh_taps(weights, taps, [&](int tap) {
      Lines<Real> values;
      for (int line = 0; line < kLines; ++line) {
        values[line] = hn::GatherIndex(tag, lines + line * pitch + tap, offsets);
      }
      return values;
    });
  }
  const auto lanes = hn::IndicesFromVec(tag, hn::And(offsets, splat<Index>(kWidth - 1)));
  return weigh_taps(weights, taps, [&](int tap) {
    const auto shuffled = [&](int line, int start) {
      return hn::TableLookupLanes(load(lines + line * pitch + start + tap), lanes);
    };
    Lines<Real> values;
    for (int line = 0; line < kLines; ++line) values[line] = shuffled(line, 0);
    for (int start = kWidth; start <= reach; start += kWidth) {
      const auto is_later = hn::RebindMask(tag, offsets > splat<Index>(start - 1));
      for (int line = 0; line < kLines; ++line) {
        values[line] = hn::IfThenElse(is_later, shuffled(line, start), values[line]);
      }
    }
    return values;
  });
}

template <class T, class Real>
HWY_NOINLINE void write_strip(const Real* lines, std::int64_t pitch, const ResizeTable<Real>& table,
                              Range strip, T* target, std::int64_t width, int line_count) {
  const int* firsts = table.firsts.data();
  const Real* weights = table.weights_of(strip.begin);
  const int taps = table.taps, left = firsts[strip.begin];
  for (int x = strip.begin; x < strip.end; x += kLanes<Real>, weights += taps * kLanes<Real>) {
    const Lines<Real> sums =
        weigh_across(lines + (firsts[x] - left), pitch, firsts + x, weights, taps);
    if (HWY_LIKELY(strip.end - x >= kLanes<Real> && line_count == kLines)) {
      for (int line = 0; line < kLines; ++line) store_real(sums[line], target + line * width + x);
      continue;
    }
#pragma GCC unroll 4
    for (int line = 0; line < kLines; ++line) {
      if (line >= line_count) break;
      store_real(sums[line], target + line * width + x, least(strip.end - x, kLanes<Real>));
    }
  }
}

template <class From, class To, class Real = RealFor<To>>
void resize_planes(const View& source, const View& target, const ResizeAxis& down,
                   const ResizeAxis& across) {
  constexpr int kWidth = kLanes<Real>;
  const ResizeTable<Real> rows(down, 1), columns(across, kWidth);
  const int height = down.bands.count, width = across.bands.count;
  const std::int64_t source_width = across.bands.length, line_count = source.shape[0] * height;
  const std::int64_t strip_width =
      round_up(std::min<std::int64_t>(positions_within(across, kStripSpan), kStripSpan), kWidth);
  const std::int64_t pitch = round_up(source_span(across, strip_width), kWidth) + kWidth;
  const std::int64_t bundles = divide_up(line_count, kLines);
  const std::int64_t tasks = bundles * divide_up(width, strip_width);
  const Divider by_height = divider_of(height);
  const From* pixels = source.data<From>();
  const std::int64_t pixel_count = source.size(), plane_size = source.shape[1] * source_width;

  parallel_for(
      tasks, kLines * (pitch * down.taps + width / (tasks / bundles)) * 4,
      [&](auto begin, auto end) {
        std::vector<Real> lines(kLines * pitch);
        for (std::int64_t task = begin; task < end; ++task) {
          const std::int64_t first_line = (tasks == bundles ? task : task % bundles) * kLines;
          const auto left = static_cast<int>(tasks == bundles ? 0 : task / bundles * strip_width);
          const Range strip{left,
                            static_cast<int>(std::min<std::int64_t>(left + strip_width, width))};
          const int span = columns.firsts[strip.end - 1] + across.taps - columns.firsts[left];
          const auto count =
              static_cast<int>(std::min<std::int64_t>(line_count - first_line, kLines));
          for (int line = 0; line < count; ++line) {
            const auto [plane, row] = divide(first_line + line, by_height);
            const std::int64_t start =
                plane * plane_size + rows.firsts[row] * source_width + columns.firsts[left];
            // Whole vectors are faster, where the array holds them.
            const auto whole = static_cast<int>(round_up(span, kWidth));
            const bool has_room = start + (down.taps - 1) * source_width + whole <= pixel_count;
            weigh_down(pixels + start, source_width, rows.weights_of(static_cast<int>(row)),
                       down.taps, 1, has_room ? whole : span, &lines[line * pitch]);
          }
          write_strip(lines.data(), pitch, columns, strip, target.data<To>() + first_line * width,
                      width, count);
        }
      });
}

// One vector of the parts of a dense band.
template <class T, class Real>
Vector<Real> weigh_parts(const T* source, const Real* weights, int taps, int parts) {
  Vector<Real> sum = splat<Real>(0);
  for (int tap = 0; tap < taps; tap += parts) {
    const int count = least(taps - tap, kLanes<Real>);
    const Vector<Real> weight = load_real(weights + tap, count);
    const Vector<Real> value = load_real(source + tap, count);
    sum = fused(weight, hn::IfThenZeroElse(weight == splat<Real>(0), value), sum);
  }
  return sum;
}

template <class T, class Real = RealFor<T>>
void sum_band_parts(const View& source, const View& target, const ResizeAxis& axis) {
  const ResizeTable<Real> table(axis, 1);
  const auto parts = static_cast<int>(target.shape[2]), inner = static_cast<int>(target.shape[3]);
  const bool is_dense = inner == 1 && parts > 1;
  const int step = is_dense ? kLanes<Real> : 1;
  const Divider by_steps = divider_of(parts / step), by_positions = divider_of(axis.bands.count);
  const std::int64_t size = std::int64_t{step} * inner;
  parallel_for(target.size() / size, size * axis.taps / parts * 4, [&](auto begin, auto end) {
    for (std::int64_t task = begin; task < end; ++task) {
      const Division band = divide(task, by_steps);
      const auto [outer, position] = divide(band.quotient, by_positions);
      const int part = static_cast<int>(band.remainder) * step;
      const T* from =
          source.data<T>() + (outer * axis.bands.length + table.firsts[position] + part) * inner;
      const Real* weights = table.weights_of(static_cast<int>(position)) + part;
      Real* to = target.data<Real>() + task * size;
      if (is_dense) {
        store(weigh_parts(from, weights, axis.taps - part, parts), to);
      } else {
        weigh_down(from, inner, weights, axis.taps - part, parts, inner, to);
      }
    }
  });
}

struct Resize final : ResizeKernels {
  void resize(Launch& /*launch*/, const View& source, const View& target, const ResizeAxis& down,
              const ResizeAxis& across) const override {
    visit_resize(source, target, [&]<class From, class To>() {
      resize_planes<From, To>(source, target, down, across);
    });
  }

  void sum_parts(Launch& /*launch*/, const View& source, const View& target,
                 const ResizeAxis& axis) const override {
    visit_pixel(source.dtype, [&]<class T>() { sum_band_parts<T>(source, target, axis); });
  }
};

}  // namespace

const ResizeKernels& resize_kernels() { return instance<Resize>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
