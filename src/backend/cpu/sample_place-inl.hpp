// Where a run of grid points falls in the image, worked out once for several channels.
#if defined(TERCET_CPU_SAMPLE_PLACE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_SAMPLE_PLACE_INL
#undef TERCET_CPU_SAMPLE_PLACE_INL
#else
#define TERCET_CPU_SAMPLE_PLACE_INL
#endif

#include <algorithm>
#include <array>
#include <limits>

#include "backend/cpu/sample_axis-inl.hpp"
#include "backend/portable/window.h"
#include "base/arithmetic.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

// Into the second-level cache, which can wait for more lines than the first.
HWY_INLINE void prefetch(const void* address) { __builtin_prefetch(address, 0, 2); }

// Cuts a grid into runs of whole vectors, numbered tile by tile, since a tile's pixels lie close
// together in a smooth warp. A narrow grid is folded into rows of one run.
class GridRuns {
 public:
  static constexpr int kLength = 128;

  explicit GridRuns(const Sampling& sampling)
      : points_(point_count(sampling)),
        pitch_(std::max(sampling.grid_width, kLength)),
        rows_(static_cast<int>(divide_up(points_, pitch_))),
        across_(static_cast<int>(divide_up(pitch_, kLength))) {}

  int count() const { return rows_ * across_; }

  // It may be empty.
  HWY_INLINE Range operator[](int run) const {
    const int top = run / (kTileRows * across_) * kTileRows;
    const int rows = std::min(kTileRows, rows_ - top), rest = run - top * across_;
    const std::int64_t start = std::int64_t{top + rest % rows} * pitch_;
    const std::int64_t left = std::int64_t{rest / rows} * kLength;
    return {cut(start + left), cut(start + std::min<std::int64_t>(left + kLength, pitch_))};
  }

 private:
  static constexpr int kTileRows = 32;

  int cut(std::int64_t point) const {
    return static_cast<int>(std::min<std::int64_t>(round_up(point, kLanes<float>), points_));
  }

  int points_, pitch_, rows_, across_;
};

// How pixels lie in memory. All are in elements.
struct Frame {
  int pitch;
  int step = 1;
  int idle = 0;  // The offset of a point that has no tap in the image.
  // Taps from other offsets would leave the array.
  int lowest = std::numeric_limits<int>::min(), highest = std::numeric_limits<int>::max();
};

// Where the taps of a vector of points lie: all in the image, maybe not all, or none. Unsafe ones
// may not be read from their offsets, not even to be masked.
enum class Reach : std::uint8_t { inside, edge, outside, unsafe };

template <class Real>
struct alignas(Vector<Real>) PlacedRun {
  template <class Value>
  using Each = std::array<Value, GridRuns::kLength>;

  HWY_INLINE Reach reach(unsigned point) const { return reaches[point / kLanes<Real>]; }

  HWY_INLINE bool has_tap(int point, int row, int column, const Sampling& sampling) const {
    return is_inside(static_cast<int>(top[point]) + row, sampling.height) &&
           is_inside(static_cast<int>(left[point]) + column, sampling.width);
  }

  Each<IndexFor<Real>> offsets{};  // Of the first taps.
  std::array<Each<Real>, 4> across, down;
  Each<Real> left, top;  // Of the first taps. They are not set for a vector that is inside.
  std::array<Reach, GridRuns::kLength / kLanes<Real>> reaches;
  bool has_unsafe = false;
  int first = 0, count = 0;
};

template <class Real>
HWY_INLINE Vector<IndexFor<Real>> offsets_in(const Frame& frame, Vector<Real> row,
                                             Vector<Real> column) {
  if constexpr (sizeof(Real) == 8) {
    return hn::ConvertTo(Tag<std::int64_t>(),
                         row * splat<Real>(frame.pitch) + column * splat<Real>(frame.step));
  } else {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
    const auto whole = [](Vector<float> value) {
      return Vector<int>{_mm512_cvttps_epi32(value.raw)};
    };
#else
    const auto whole = [](Vector<float> value) { return truncated(value); };
#endif
    return whole(row) * splat(frame.pitch) + whole(column) * splat(frame.step);
  }
}

template <class Real, int kTaps>
HWY_INLINE Reach place_vector(Coordinates<Real> coordinates, const Sampling& sampling,
                              const Frame& frame, PlacedRun<Real>& run, int at) {
  using Index = IndexFor<Real>;
  using Axis = AxisPlaces<Real, kTaps>;
  const Tag<Index> indices;
  const auto keep = [&](const Axis& x, const Axis& y) {
    for (int tap = 0; tap < kTaps; ++tap) {
      store(x.weights[tap], &run.across[tap][at]);
      store(y.weights[tap], &run.down[tap][at]);
    }
    return offsets_in<Real>(frame, y.first, x.first);
  };
  {
    // Most vectors keep clear of the edges, and then padding has no say.
    Axis x, y;
    const auto is_clear = hn::And(x.place_if_clear(coordinates.x, sampling.width, sampling.across),
                                  y.place_if_clear(coordinates.y, sampling.height, sampling.down));
    if (HWY_LIKELY(hn::AllTrue(Tag<Real>(), is_clear))) {
      const Vector<Index> offsets = keep(x, y);
      store(offsets, &run.offsets[at]);
      if (HWY_LIKELY(hn::AllFalse(indices, offsets > splat<Index>(frame.highest))))
        return Reach::inside;
    }
  }
  Axis x, y;
  x.place(coordinates.x, sampling.width, sampling.across, sampling);
  y.place(coordinates.y, sampling.height, sampling.down, sampling);
  const auto touches = hn::And(x.touches(sampling.width), y.touches(sampling.height));
  const Vector<Index> offsets =
      hn::IfThenElse(hn::RebindMask(indices, touches), keep(x, y), splat<Index>(frame.idle));
  store(offsets, &run.offsets[at]);
  store(x.first, &run.left[at]);
  store(y.first, &run.top[at]);
  if (hn::AllFalse(Tag<Real>(), touches)) return Reach::outside;
  if (hn::AllFalse(indices, hn::Or(offsets<splat<Index>(frame.lowest), offsets> splat<Index>(
                                frame.highest)))) {
    return Reach::edge;
  }
  run.has_unsafe = true;
  return Reach::unsafe;
}

// `numbers` are the run's own coordinates, or a matrix. The sampling and the frame are copies,
// which no store can change.
template <class Real, int kTaps>
HWY_FLATTEN void place_run(const Real* numbers, const Real* upcoming, const Sampling sampling,
                           const Frame frame, PlacedRun<Real>& run) {
  const int first = run.first, count = run.count;
  run.has_unsafe = false;
  for (int at = 0, index = 0; at < count; at += kLanes<Real>, ++index) {
    prefetch(upcoming + 2 * at);
    prefetch(upcoming + 2 * at + kLanes<Real>);
    const Coordinates<Real> coordinates =
        sampling.map == kGridMap
            ? listed_coordinates(numbers + 2 * at, std::min(count - at, kLanes<Real>))
            : mapped_coordinates(numbers, first + at, sampling);
    run.reaches[index] = place_vector<Real, kTaps>(coordinates, sampling, frame, run, at);
  }
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
