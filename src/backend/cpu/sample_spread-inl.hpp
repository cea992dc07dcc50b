// What a vector of points gives to a tile of pixels and takes from it. Points are placed together,
// and then taken one by one with their channels in the lanes, so that a tap is one plain access.
#if defined(TERCET_CPU_SAMPLE_SPREAD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_SAMPLE_SPREAD_INL
#undef TERCET_CPU_SAMPLE_SPREAD_INL
#else
#define TERCET_CPU_SAMPLE_SPREAD_INL
#endif

#include <algorithm>
#include <array>
#include <bit>

#include "backend/cpu/sample_axis-inl.hpp"
#include "backend/portable/window.h"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

template <class Real>
HWY_INLINE unsigned lane_bits(hn::Mask<Tag<Real>> mask) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(Tag<Real>(), mask, bytes.data());
  return bytes[0] | unsigned{bytes[1]} << 8;
}

// One vector of an image's points, in the grid's order.
template <class Real, int kTaps>
struct PointVector {
  HWY_INLINE PointVector(const Real* map, int first, const Sampling& sampling)
      : count(std::min(kLanes<Real>, point_count(sampling) - first)) {
    const Coordinates<Real> at = sampling.map == kGridMap
                                     ? listed_coordinates(map + 2 * std::int64_t{first}, count)
                                     : mapped_coordinates(map, first, sampling);
    x.place(at.x, sampling.width, sampling.across, sampling);
    y.place(at.y, sampling.height, sampling.down, sampling);
    is_finite = hn::And(hn::IsFinite(at.x), hn::IsFinite(at.y));
  }

  // Whether the first tap is in these pixels, or up to `back` and `up` before them.
  HWY_INLINE auto starts_in(Range columns, Range rows, int back, int up) const {
    const auto is_in = [](Vector<Real> first, int begin, int end) HWY_ATTR {
      return hn::And(first >= splat<Real>(begin), first < splat<Real>(end));
    };
    return hn::And(hn::And(is_in(x.first, columns.begin - back, columns.end),
                           is_in(y.first, rows.begin - up, rows.end)),
                   hn::FirstN(Tag<Real>(), count));
  }

  int count;
  AxisPlaces<Real, kTaps> x, y;
  hn::Mask<Tag<Real>> is_finite;
};

// A tile in some channels, with a margin of taps - 1 all round. Either buffer is null if the
// gradient that needs it is not wanted.
template <class Real>
struct SampledTile {
  Range columns, rows;
  int pitch;  // In pixels.
  Real* pixels;
  double* sums;
};

template <int kDepth, class Real, int kTaps>
HWY_INLINE void scatter_points(const PointVector<Real, kTaps>& points, unsigned lanes,
                               const IndexFor<Real>* offsets, const Real* incoming, double* sums,
                               std::int64_t pitch) {
  constexpr int kWide = kLanes<Real>, kArea = kTaps * kTaps;
  alignas(64) std::array<Real, kWide * kArea> products;
  alignas(64) std::array<double, kWide * kArea> weights;
  for (int tap = 0; tap < kArea; ++tap) {
    store(points.x.weights[tap % kTaps] * points.y.weights[tap / kTaps], &products[tap * kWide]);
  }
  std::ranges::copy(products, weights.begin());

  const hn::CappedTag<double, kDepth> wide;
  const hn::Rebind<Real, decltype(wide)> narrow;
  for (; lanes != 0; lanes &= lanes - 1) {
    const std::int64_t lane = std::countr_zero(lanes);
    double* first = sums + offsets[lane];
#pragma GCC unroll 2
    for (int part = 0; part < kDepth; part += hn::MaxLanes(wide)) {
      hn::Vec<decltype(wide)> value;
      if constexpr (sizeof(Real) == 8) {
        value = hn::LoadU(wide, incoming + lane * kDepth + part);
      } else {
        value = hn::PromoteTo(wide, hn::LoadU(narrow, incoming + lane * kDepth + part));
      }
#pragma GCC unroll 16
      for (int tap = 0; tap < kArea; ++tap) {
        double* sum = first + tap / kTaps * pitch + tap % kTaps * kDepth + part;
        const auto weight = hn::Set(wide, kTaps == 1 ? 1 : weights[tap * kWide + lane]);
        hn::StoreU(hn::MulAdd(weight, value, hn::LoadU(wide, sum)), wide, sum);
      }
    }
  }
}

// Adds up each point's kDepth terms, pair by pair.
template <int kDepth, class Real>
HWY_INLINE Vector<Real> sum_channels(const Real* terms) {
  if constexpr (kDepth == 1) {
    return load(terms);
  } else {
    const Vector<Real> low = sum_channels<kDepth / 2>(terms);
    const Vector<Real> high = sum_channels<kDepth / 2>(terms + kDepth / 2 * kLanes<Real>);
    return hn::ConcatEven(Tag<Real>(), high, low) + hn::ConcatOdd(Tag<Real>(), high, low);
  }
}

// The slopes of the weights add up to zero, so each tap counts only by how it differs from the
// first. `terms` has room for a vector of points for each tap.
template <int kDepth, class Real, int kTaps>
HWY_INLINE Coordinates<Real> derive_points(const PointVector<Real, kTaps>& points, unsigned lanes,
                                           const IndexFor<Real>* offsets, const Real* incoming,
                                           const Real* pixels, std::int64_t pitch, Real* terms) {
  constexpr int kArea = kTaps * kTaps, kInTap = kLanes<Real> * kDepth;
  const hn::CappedTag<Real, kDepth> tag;
  for (; lanes != 0; lanes &= lanes - 1) {
    const std::int64_t lane = std::countr_zero(lanes);
    const Real* first = pixels + offsets[lane];
    const auto base = hn::LoadU(tag, first), value = hn::LoadU(tag, incoming + lane * kDepth);
#pragma GCC unroll 16
    for (int tap = 1; tap < kArea; ++tap) {
      const auto pixel = hn::LoadU(tag, first + tap / kTaps * pitch + tap % kTaps * kDepth);
      hn::StoreU((pixel - base) * value, tag, terms + tap * kInTap + lane * kDepth);
    }
  }
  std::array<std::array<Vector<Real>, kTaps>, kTaps> taps;
  taps[0][0] = splat<Real>(0);
#pragma GCC unroll 3
  for (int tap = 1; tap < kArea; ++tap) {
    taps[tap / kTaps][tap % kTaps] = sum_channels<kDepth>(terms + tap * kInTap);
  }
  std::array<Vector<Real>, kTaps> rows, slopes;
  for (int row = 0; row < kTaps; ++row) {
    rows[row] = points.x.blend(taps[row]);
    slopes[row] = points.x.derive(taps[row]);
  }
  return {points.y.blend(slopes) * points.x.slope, points.y.derive(rows) * points.y.slope};
}

// What spread_vector works on. The buffers hold a vector of points.
template <class Real>
struct alignas(64) VectorWork {
  static constexpr int kInTap = kLanes<Real> * kLanes<Real>;

  std::array<Real, kInTap + kLanes<Real>> incoming{};
  std::array<Real, 16 * kInTap> terms{};
  std::array<Real, 2 * kLanes<Real>> gradients{};  // All x, then all y.
};

// Returns the points whose gradients it has found: those whose first tap in the image is in the
// tile.
template <class Real, int kTaps, int kDepth>
unsigned spread_vector(const Real* map, int first, const Sampling& sampling,
                       const SampledTile<Real>& tile, VectorWork<Real>& work) {
  constexpr int kMargin = kTaps - 1;
  const PointVector<Real, kTaps> points(map, first, sampling);
  const Range columns = tile.columns, rows = tile.rows;
  const std::int64_t pitch = std::int64_t{tile.pitch} * kDepth;
  const Vector<Real> pixel =
      (points.y.first - splat<Real>(rows.begin - kMargin)) * splat<Real>(tile.pitch) +
      (points.x.first - splat<Real>(columns.begin - kMargin));
  std::array<IndexFor<Real>, kLanes<Real>> offsets;
  store(hn::ConvertTo(Tag<IndexFor<Real>>(), pixel * splat<Real>(kDepth)), offsets.data());

  unsigned owned = 0;
  if constexpr (kTaps > 1) {
    if (tile.pixels != nullptr) {
      owned = lane_bits<Real>(points.starts_in(columns, rows, columns.begin == 0 ? kMargin : 0,
                                               rows.begin == 0 ? kMargin : 0));
      const Coordinates<Real> gradients =
          derive_points<kDepth>(points, owned, offsets.data(), work.incoming.data(), tile.pixels,
                                pitch, work.terms.data());
      store(gradients.x, work.gradients.data());
      store(gradients.y, work.gradients.data() + kLanes<Real>);
    }
  }
  if (tile.sums != nullptr) {
    const auto adds = hn::And(points.starts_in(columns, rows, kMargin, kMargin), points.is_finite);
    scatter_points<kDepth>(points, lane_bits<Real>(adds), offsets.data(), work.incoming.data(),
                           tile.sums, pitch);
  }
  return owned;
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
