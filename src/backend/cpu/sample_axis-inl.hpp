// The arithmetic of backend/portable/sample.h, a vector of points at a time.
#if defined(TERCET_CPU_SAMPLE_AXIS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_SAMPLE_AXIS_INL
#undef TERCET_CPU_SAMPLE_AXIS_INL
#else
#define TERCET_CPU_SAMPLE_AXIS_INL
#endif

#include <algorithm>
#include <array>

#include "backend/cpu/simd-inl.hpp"
#include "backend/portable/sample.h"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

template <class Real>
struct Coordinates {
  Vector<Real> x, y;
};

template <class Real>
HWY_INLINE Coordinates<Real> listed_coordinates(const Real* pairs, int count) {
  constexpr int kWide = kLanes<Real>;
  const Tag<Real> tag;
  const auto low = load_first(tag, pairs, std::min(2 * count, kWide));
  const auto high = 2 * count > kWide ? load_first(tag, pairs + kWide, 2 * count - kWide) : low;
  return {hn::ConcatEven(tag, high, low), hn::ConcatOdd(tag, high, low)};
}

template <class Real>
HWY_INLINE Vector<Real> grid_coordinates(Vector<Real> pixel, int length, int align_corners) {
  if (length == 1) return splat<Real>(0);
  const auto extent = static_cast<Real>(length);
  return (pixel - splat(middle_of(extent))) / splat(half_extent(extent, align_corners));
}

// The points from `first` on, which may run over the ends of rows.
template <class Real>
HWY_INLINE Coordinates<Real> mapped_coordinates(const Real* matrix, int first,
                                                const Sampling& sampling) {
  using Index = IndexFor<Real>;
  const int top = quotient_of(first, sampling.by_grid_width);
  const int left = first - top * sampling.grid_width;
  Vector<Index> column = count_from<Index>(left), row = splat<Index>(top);
  const Vector<Index> width = splat<Index>(sampling.grid_width);
  for (int end = left + kLanes<Real>; end > sampling.grid_width; end -= sampling.grid_width) {
    const auto stays = column < width;
    row = hn::IfThenElse(stays, row, row + splat<Index>(1));
    column = hn::IfThenElse(stays, column, column - width);
  }
  Vector<Real> x = hn::ConvertTo(Tag<Real>(), column), y = hn::ConvertTo(Tag<Real>(), row);
  if (sampling.map == kAffineMap) {
    x = grid_coordinates<Real>(x, sampling.grid_width, sampling.align_corners);
    y = grid_coordinates<Real>(y, sampling.grid_height, sampling.align_corners);
  }
  const auto apply = [&](int at) {
    return fused(splat(matrix[at]), x, fused(splat(matrix[at + 1]), y, splat(matrix[at + 2])));
  };
  const Coordinates<Real> mapped{apply(0), apply(3)};
  if (sampling.map == kAffineMap) return mapped;

  const Vector<Real> depth = apply(6);
  const auto project = [&](Vector<Real> numerator, int length) {
    return hn::IfThenZeroElse(numerator == splat<Real>(0), numerator / depth) -
           splat(middle_of(static_cast<Real>(length)));
  };
  return {project(mapped.x, sampling.width), project(mapped.y, sampling.height)};
}

template <class Real, int kTaps>
class AxisPlaces {
 public:
  using Weights = std::array<Vector<Real>, kTaps>;

  HWY_INLINE void place(Vector<Real> coordinate, int length, const Ruler& ruler,
                        const Sampling& sampling) {
    const Vector<Real> position = find_position(coordinate, length, ruler, sampling);
    find_taps(position);
    first = hn::IfThenElse(hn::IsNaN(position), splat<Real>(kNowhere), first);
    if constexpr (kTaps == 4) {
      if (sampling.padding != kPadZeros && !hn::AllTrue(Tag<Real>(), has_tap(0, length - 3))) {
        fold_padding(length, sampling);
      }
    }
  }

  // The same but for the slope, in the lanes that it returns: those whose taps are clear of
  // padding.
  HWY_INLINE auto place_if_clear(Vector<Real> coordinate, int length, const Ruler& ruler) {
    constexpr int kMargin = kTaps / 4;
    const Vector<Real> position =
        fused(coordinate, splat<Real>(ruler.unit), splat<Real>(ruler.middle));
    find_taps(position);
    return hn::And(position > splat<Real>(kMargin), position < splat<Real>(length - 1 - kMargin));
  }

  // Whether that tap is in 0..length-1.
  HWY_INLINE auto has_tap(int tap, int length) const {
    return hn::And(first >= splat<Real>(-tap), first < splat<Real>(length - tap));
  }

  // Whether any is.
  HWY_INLINE auto touches(int length) const { return has_tap(kTaps - 1, length + kTaps - 1); }

  HWY_INLINE Vector<Real> blend(const Weights& taps) const { return dot(taps, weights); }

  // The derivative of that by the position.
  HWY_INLINE Vector<Real> derive(const Weights& taps) const {
    if constexpr (kTaps == 4) {
      return dot(taps, slopes_);
    } else {
      return taps.back() - taps.front();
    }
  }

  Vector<Real> first;
  Vector<Real> slope;  // Of the position.
  Weights weights;

 private:
  HWY_INLINE void find_taps(Vector<Real> position) {
    const Vector<Real> pixel = kTaps == 1 ? hn::Round(position) : hn::Floor(position);
    const Vector<Real> share = position - pixel, rest = splat<Real>(1) - share;
    first = pixel - splat<Real>(kTaps == 4 ? 1 : 0);
    if constexpr (kTaps == 1) {
      weights[0] = share * splat<Real>(0) + splat<Real>(1);
    } else if constexpr (kTaps == 2) {
      weights = {rest, share};
    } else {
      weights = {outer(share), inner(share), inner(rest), outer(rest)};
      slopes_ = {outer_slope(share), inner_slope(share), hn::Neg(inner_slope(rest)),
                 hn::Neg(outer_slope(rest))};
    }
  }

  static HWY_INLINE Vector<Real> dot(const Weights& taps, const Weights& factors) {
    Vector<Real> sum = taps[0] * factors[0];
    for (int tap = 1; tap < kTaps; ++tap) sum = fused(taps[tap], factors[tap], sum);
    return sum;
  }

  HWY_INLINE Vector<Real> find_position(Vector<Real> coordinate, int length, const Ruler& ruler,
                                        const Sampling& sampling) {
    const Vector<Real> unit = splat<Real>(ruler.unit);
    slope = unit;
    if (sampling.padding == kPadReflection) {
      const Real mirror = mirror_coordinate(static_cast<Real>(length), sampling);
      coordinate = fused(splat(-4 * mirror), hn::Round(coordinate / splat(4 * mirror)), coordinate);
      const auto is_mirrored = hn::Abs(coordinate) > splat(mirror);
      const auto mirrored = hn::CopySign(splat(2 * mirror), coordinate) - coordinate;
      coordinate = hn::IfThenElse(is_mirrored, mirrored, coordinate);
      slope = hn::IfThenElse(is_mirrored, hn::Neg(slope), slope);
    }
    const Vector<Real> low = splat<Real>(ruler.low), high = splat<Real>(ruler.high);
    const Vector<Real> position = hn::IfThenElse(
        hn::IsInf(coordinate), coordinate, fused(coordinate, unit, splat<Real>(ruler.middle)));
    const auto is_low = position <= low, is_high = position >= high;
    slope = hn::IfThenZeroElse(hn::Or(is_low, is_high), slope);
    return hn::IfThenElse(is_low, low, hn::IfThenElse(is_high, high, position));
  }

  static HWY_INLINE Vector<Real> inner(Vector<Real> distance) {
    const Vector<Real> one = splat<Real>(1);
    return (one - distance) *
           fused(fused(splat<Real>(-2 - TERCET_CUBIC), distance, one), distance, one);
  }

  static HWY_INLINE Vector<Real> outer(Vector<Real> distance) {
    const Vector<Real> rest = splat<Real>(1) - distance;
    return splat<Real>(TERCET_CUBIC) * distance * (rest * rest);
  }

  static HWY_INLINE Vector<Real> inner_slope(Vector<Real> distance) {
    return distance *
           fused(splat<Real>(3 * TERCET_CUBIC + 6), distance, splat<Real>(-2 * TERCET_CUBIC - 6));
  }

  static HWY_INLINE Vector<Real> outer_slope(Vector<Real> distance) {
    const Vector<Real> one = splat<Real>(1);
    return splat<Real>(TERCET_CUBIC) * (one - distance) * fused(splat<Real>(-3), distance, one);
  }

  HWY_NOINLINE void fold_padding(int length, const Sampling& sampling) {
    const Vector<Real> zero = splat<Real>(0), last = splat<Real>(length - 1);
    const Vector<Real> gap = splat<Real>(sampling.align_corners != 0 ? 0 : 1);
    const Weights given = weights, given_slopes = slopes_;
    for (int to = 0; to < kTaps; ++to) {
      weights[to] *= zero;
      slopes_[to] *= zero;
    }
    for (int from = 0; from < kTaps; ++from) {
      Vector<Real> pixel = first + splat<Real>(from);
      if (sampling.padding == kPadReflection) {
        pixel = hn::Min(hn::Max(pixel, hn::Neg(gap + pixel)), last + gap + (last - pixel));
      }
      const Vector<Real> tap = hn::Min(hn::Max(pixel, zero), last) - first;
      for (int to = 0; to < kTaps; ++to) {
        weights[to] += hn::IfThenElseZero(tap == splat<Real>(to), given[from]);
        slopes_[to] += hn::IfThenElseZero(tap == splat<Real>(to), given_slopes[from]);
      }
    }
  }

  struct Nothing {};
  [[no_unique_address]] std::conditional_t<kTaps == 4, Weights, Nothing> slopes_;
};

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
