// Finds the vectors of points that reach each tile of pixels.
#if defined(TERCET_CPU_SAMPLE_SURVEY_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_SAMPLE_SURVEY_INL
#undef TERCET_CPU_SAMPLE_SURVEY_INL
#else
#define TERCET_CPU_SAMPLE_SURVEY_INL
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <vector>

#include "backend/cpu/sample_spread-inl.hpp"
#include "base/arithmetic.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

// The sides are powers of two.
struct PixelTiling {
  int width, height;
  int across, count;
};

// Writes the pairs of those lanes and touches no others, which may be another thread's.
template <class Real>
HWY_INLINE void store_pairs(const Real* xs_then_ys, unsigned lanes, Real* to) {
  constexpr int kWide = kLanes<Real>;
  if (lanes == (1U << kWide) - 1) {
    return hn::StoreInterleaved2(load(xs_then_ys), load(xs_then_ys + kWide), Tag<Real>(), to);
  }
  for (; lanes != 0; lanes &= lanes - 1) {
    const std::int64_t lane = std::countr_zero(lanes);
    to[2 * lane] = xs_then_ys[lane];
    to[2 * lane + 1] = xs_then_ys[kWide + lane];
  }
}

// Appends each vector's first point to the lists of its tiles. Where there is a `grad_grid`, this
// also writes the gradients that no tile will: zero, or NaN for a point that is NaN.
template <class Real, int kTaps>
void survey_points(const Real* map, Range range, const Sampling sampling, const PixelTiling tiling,
                   std::span<std::vector<int>> lists, Real* grad_grid) {
  constexpr int kWide = kLanes<Real>, kMargin = kTaps - 1, kEnds = std::min(kTaps, 2);
  constexpr int kAhead = 1024;
  const Tag<Real> tag;
  const Vector<Real> zero = splat<Real>(0), none = splat<Real>(tiling.count);
  const auto tile_under = [&](Vector<Real> first, int end, int length, int side) HWY_ATTR {
    const Vector<Real> pixel = end == 0
                                   ? hn::Max(first, zero)
                                   : hn::Min(first + splat<Real>(kMargin), splat<Real>(length - 1));
    return hn::Floor(pixel * splat<Real>(Real{1} / static_cast<Real>(side)));
  };
  for (int first = range.begin; first < range.end; first += kWide) {
    const std::int64_t pair = 2 * std::int64_t{first};
    if (sampling.map == kGridMap) {
      __builtin_prefetch(map + pair + kAhead);
      __builtin_prefetch(map + pair + kAhead + kWide);
    }
    const PointVector<Real, kTaps> points(map, first, sampling);
    const auto touches =
        points.starts_in({0, sampling.width}, {0, sampling.height}, kMargin, kMargin);
    if (grad_grid != nullptr && (kTaps == 1 || !hn::AllTrue(tag, touches))) {
      const Vector<Real> gradient =
          kTaps == 1 ? zero : points.x.weights[0] * points.y.weights[0] * zero + zero;
      std::array<Real, 2 * kWide> gradients;
      store(gradient, gradients.data());
      store(gradient, gradients.data() + kWide);
      __builtin_prefetch(grad_grid + pair + kAhead);
      __builtin_prefetch(grad_grid + pair + kAhead + kWide);
      store_pairs(gradients.data(), (1U << points.count) - 1, grad_grid + pair);
    }

    // The tiles under the corners of each point's taps are taken out from the lowest up.
    std::array<Vector<Real>, kEnds * kEnds> tiles;
    Vector<Real> lowest = none;
    for (int corner = 0; corner < kEnds * kEnds; ++corner) {
      const Vector<Real> tile =
          tile_under(points.y.first, corner / 2, sampling.height, tiling.height) *
              splat<Real>(tiling.across) +
          tile_under(points.x.first, corner % 2, sampling.width, tiling.width);
      tiles[corner] = hn::IfThenElse(touches, tile, none);
      lowest = hn::Min(lowest, tiles[corner]);
    }
    while (!hn::AllTrue(tag, lowest == none)) {
      const Vector<Real> taken = hn::MinOfLanes(tag, lowest);
      lists[static_cast<std::size_t>(hn::GetLane(taken))].push_back(first);
      lowest = none;
      for (Vector<Real>& tile : tiles) {
        tile = hn::IfThenElse(tile == taken, none, tile);
        lowest = hn::Min(lowest, tile);
      }
    }
  }
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
