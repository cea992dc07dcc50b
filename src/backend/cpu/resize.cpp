// Four rows of the target are made at a time: each is weighed down from the source into a line that
// stays in the cache, and then all are weighed across together, sharing their weights.
#define HWY_TARGET_INCLUDE "backend/cpu/resize.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <array>
#include <span>

#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/resize_across-inl.hpp"
#include "backend/cpu/resize_nearest-inl.hpp"
#include "backend/cpu/resize_table.hpp"
#include "backend/cpu/simd-inl.hpp"
#include "backend/resize.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

// The source columns under a strip of the target.
constexpr int kStripSpan = 4096;

// One line's way down: its first row, its weights, and its sums.
template <class T>
struct Descent {
  const T* row;
  const RealFor<T>* weights;
  RealFor<T>* line;
};

// What the lines of a bundle share. Every step-th of their taps is taken.
template <class T>
struct RowLayout {
  const T* zeros;  // Stands in for a row that weighs nothing.
  std::int64_t pitch;
  int taps, step, width;
};

template <int count, bool is_first, class T, class Real = RealFor<T>>
HWY_INLINE void add_rows(Descent<T> descent, RowLayout<T> layout, int tap) {
  std::array<const T*, count> rows;
  std::array<Vector<Real>, count> weights;
  for (int i = 0; i < count; ++i, tap += layout.step) {
    const Real weight = i == 0 || tap < layout.taps ? descent.weights[tap] : 0;
    rows[i] = weight != 0 ? descent.row + tap * layout.pitch : layout.zeros;
    weights[i] = splat(weight);
  }
  for_each_vector<kLanes<Real>>(0, layout.width, [&](int x, int lanes) {
    Vector<Real> sum = is_first ? splat<Real>(0) : load_real(descent.line + x, lanes);
    for (int i = 0; i < count; ++i) sum = fused(weights[i], load_real(rows[i] + x, lanes), sum);
    store_real(sum, descent.line + x, lanes);
  });
}

// A few rows at a time, since the processor fetches ahead in only so many.
template <class T>
HWY_NOINLINE void weigh_down(std::span<const Descent<T>> descents, RowLayout<T> layout) {
  const int stride = 4 * layout.step;
  if (layout.taps <= 2) {
    for (const Descent<T>& descent : descents) add_rows<2, true>(descent, layout, 0);
    return;
  }
  for (const Descent<T>& descent : descents) {
    add_rows<4, true>(descent, layout, 0);
    for (int tap = stride; tap < layout.taps; tap += stride)
      add_rows<4, false>(descent, layout, tap);
  }
}

template <class From, class To, class Real = RealFor<To>>
void resize_planes(const View& source, const View& target, const ResizeAxis& down,
                   const ResizeAxis& across) {
  constexpr int kWidth = kLanes<Real>;
  const ResizeTable<Real> rows(down, 1),
      columns(across, has_long_bands<Real>(across.taps) ? 1 : kWidth);
  const int height = down.bands.count, width = across.bands.count;
  const std::int64_t source_width = across.bands.length, line_count = source.shape[0] * height;
  const std::int64_t strip_width =
      round_up(std::min<std::int64_t>(positions_within(across, kStripSpan), kStripSpan), kWidth);
  const std::int64_t pitch = round_up(source_span(across, strip_width), kWidth) + kWidth;
  const std::int64_t bundles = divide_up(line_count, kLines),
                     strips = divide_up(width, strip_width);
  const Divider by_height = divider_of(height), by_strips = divider_of(strips);
  const From* pixels = source.data<From>();
  const std::int64_t plane_size = source.shape[1] * source_width;
  // Whole vectors are faster, but rows that start past this have no room for them.
  const std::int64_t last_roomy = source.size() - (down.taps - 1) * source_width - pitch;
  const AlignedVector<From> zeros(pitch);

  const std::int64_t cost = kLines * (pitch * down.taps + width / strips) * sizeof(Real);
  parallel_for(strips * bundles, cost, [&](auto begin, auto end) {
    AlignedVector<Real> lines(kLines * pitch);
    for (std::int64_t task = begin; task < end; ++task) {
      const Division place = divide(task, by_strips);
      const std::int64_t first_line = place.quotient * kLines;
      const auto left = static_cast<int>(place.remainder * strip_width);
      const Range strip{left, least(left + static_cast<int>(strip_width), width)};
      const auto count = static_cast<int>(std::min<std::int64_t>(line_count - first_line, kLines));
      std::array<Descent<From>, kLines> descents;
      std::int64_t start = 0;
      for (int line = 0; line < count; ++line) {
        const auto [plane, row] = divide(first_line + line, by_height);
        start = plane * plane_size + rows.firsts[row] * source_width + columns.firsts[left];
        descents[line] = {pixels + start, rows.weights_of(static_cast<int>(row)),
                          &lines[line * pitch]};
      }
      int span = columns.firsts[strip.end - 1] + across.taps - columns.firsts[left];
      if (start <= last_roomy) span = static_cast<int>(round_up(span, kWidth));
      weigh_down<From>(std::span(descents).first(count),
                       {zeros.data(), source_width, down.taps, 1, span});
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
    sum = add_weighted(sum, load_real(weights + tap, count), load_real(source + tap, count));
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
  const AlignedVector<T> zeros(inner);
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
        const Descent<T> descent{from, weights, to};
        weigh_down<T>({&descent, 1}, {zeros.data(), inner, axis.taps - part, parts, inner});
      }
    }
  });
}

struct Resize final : ResizeKernels {
  void resize(Launch& /*launch*/, const View& source, const View& target, const ResizeAxis& down,
              const ResizeAxis& across) const override {
    if (down.taps == 1 && across.taps == 1 && !down.is_transposed && !across.is_transposed &&
        source.dtype == target.dtype) {
      return pick_pixels(source, target, down, across);
    }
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
