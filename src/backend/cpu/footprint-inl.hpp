// Where a tile of grid points falls in the image, worked out once for all channels.
#if defined(TERCET_CPU_FOOTPRINT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_FOOTPRINT_INL
#undef TERCET_CPU_FOOTPRINT_INL
#else
#define TERCET_CPU_FOOTPRINT_INL
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <span>

#include "backend/cpu/sample_axis-inl.hpp"
#include "backend/portable/window.h"
#include "base/arithmetic.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

// Cuts a grid into tiles, whose pixels lie close together in a smooth warp. A narrow grid is taken
// as one long run, folded into rows that fill the vectors.
class GridTiles {
 public:
  static constexpr int kColumns = 128;
  static constexpr int kRows = 8;

  explicit GridTiles(const Sampling& sampling)
      : points_(point_count(sampling)),
        pitch_(std::max(sampling.grid_width, kColumns)),
        across_(divide_up(pitch_, kColumns)) {}

  std::int64_t points() const { return points_; }
  std::int64_t count() const { return across_ * divide_up(divide_up(points_, pitch_), kRows); }

  // The points in one row of a tile, which may be none.
  Range run(std::int64_t tile, int row) const {
    const std::int64_t left = tile % across_ * kColumns;
    const std::int64_t start = std::min((tile / across_ * kRows + row) * pitch_, points_);
    const std::int64_t end = std::min(start + std::min(left + kColumns, pitch_), points_);
    return {static_cast<int>(std::min(start + left, end)), static_cast<int>(end)};
  }

 private:
  std::int64_t points_, pitch_, across_;
};

// Planes that are about to be read, whatever their dtype.
struct Upcoming {
  template <class T>
  Upcoming(const T* first_plane, std::int64_t plane_size, int plane_count)
      : first(reinterpret_cast<const char*>(first_plane)),
        width(sizeof(T)),
        size(plane_size),
        count(plane_count) {}

  HWY_INLINE void prefetch(std::int64_t element) const {
    const char* address = first + element * width;
    for (int plane = 0; plane < kMostPlanes; ++plane) {
      if (plane < count) __builtin_prefetch(address + plane * size * width);
    }
  }

  static constexpr int kMostPlanes = 4;

  const char* first;
  std::int64_t width, size;
  int count;
};

// One vector of points. Each row of taps is read as pairs of pixels.
template <class Real, int kTaps>
class Footprint {
 public:
  using Index = IndexFor<Real>;
  using Row = std::array<Vector<Real>, kTaps>;

  HWY_INLINE void place(Coordinates<Real> coordinates, const Sampling& sampling) {
    const Tag<Real> tag;
    const int width = sampling.width, height = sampling.height;
    x.place(coordinates.x, width, sampling.across, sampling);
    y.place(coordinates.y, height, sampling.down, sampling);
    is_finite = hn::And(hn::IsFinite(coordinates.x), hn::IsFinite(coordinates.y));

    // Every lane gets pixels that are safe to read; read_row sorts out the edges.
    for (int row = 0; row < kTaps; ++row) {
      for (int pair = 0; pair < kPairs; ++pair) {
        store(offset_of(clamp(y.first + splat<Real>(row), height - 1),
                        clamp(x.first + splat<Real>(2 * pair), width - 2), width),
              offsets_[row][pair].data());
      }
    }
    is_all_inside_ = hn::AllTrue(
        tag, hn::And(x.has_tap(0, width + 1 - 2 * kPairs), y.has_tap(0, height + 1 - kTaps)));
    is_all_outside = hn::AllFalse(tag, hn::And(x.touches(width), y.touches(height)));
  }

  // Taps outside the image are 0.
  template <class T>
  HWY_INLINE std::array<Row, kTaps> read(const T* plane, const Sampling& sampling) const {
    std::array<Row, kTaps> taps;
    if constexpr (kTaps == 2 && std::is_same_v<T, Real>) {
      // The common case is worth code of its own, in which both rows share their offsets.
      if (is_all_inside_) {
        return {read_pairs(plane, offsets_[0][0]),
                read_pairs(plane + sampling.width, offsets_[0][0])};
      }
    }
    if (is_all_outside) {
      for (Row& row : taps) row.fill(splat<Real>(0));
      return taps;
    }
    for (int row = 0; row < kTaps; ++row) taps[row] = read_row(plane, row, sampling);
    return taps;
  }

  // The processor cannot foresee a slanted walk. In a smooth warp, the tile's other rows fetch the
  // cache lines that lie between these two.
  HWY_INLINE void prefetch(const Upcoming& plane) const {
    if (plane.count == 0) return;
    __builtin_prefetch(plane.first + offsets_.front().front().front() * plane.width);
    __builtin_prefetch(plane.first + offsets_.back().back()[kLanes<Real> / 2] * plane.width);
  }

  AxisPlaces<Real, kTaps> x, y;
  hn::Mask<Tag<Real>> is_finite;
  int first, count;
  bool is_all_outside;

 private:
  static constexpr int kPairs = (kTaps + 1) / 2;
  using Offsets = std::array<Index, kLanes<Real>>;

  static HWY_INLINE Vector<Real> clamp(Vector<Real> pixel, int last) {
    return hn::Max(hn::Min(pixel, splat<Real>(last)), splat<Real>(0));
  }

  static HWY_INLINE Vector<Index> offset_of(Vector<Real> row, Vector<Real> column, int width) {
    if constexpr (sizeof(Real) == 8) {
      return hn::ConvertTo(Tag<Index>(), row * splat<Real>(width) + column);
    } else {
      return truncated(row) * splat<Index>(width) + truncated(column);
    }
  }

  template <class T>
  HWY_INLINE Row read_row(const T* plane, int row, const Sampling& sampling) const {
    const int width = sampling.width;
    Row taps;
    for (int tap = 0; tap < kTaps; tap += 2) {
      const Offsets& offsets = offsets_[row][tap / 2];
      auto pair = width > 1 ? read_pairs(plane, offsets) : read_twice(plane, offsets);
      if (!is_all_inside_) {
        // At a side of the image, the pair was read one pixel further in.
        const auto is_row_real = y.has_tap(row, sampling.height);
        pair = {hn::IfThenElseZero(
                    hn::And(is_row_real, x.has_tap(tap, width)),
                    hn::IfThenElse(x.first > splat<Real>(width - 2 - tap), pair[1], pair[0])),
                hn::IfThenElseZero(hn::And(is_row_real, x.has_tap(tap + 1, width)),
                                   hn::IfThenElse(x.first < splat<Real>(-tap), pair[0], pair[1]))};
      }
      taps[tap] = pair[0];
      if constexpr (kTaps > 1) taps[tap + 1] = pair[1];
    }
    return taps;
  }

  // Plain loads of two pixels each beat gather instructions, by far on most processors.
  template <class D>
  static HWY_INLINE hn::Vec<D> load_pairs(D tag, const Real* plane, const Index* offsets) {
    if constexpr (hn::MaxLanes(D()) == 2) {
      return hn::LoadU(tag, plane + *offsets);
    } else {
      const hn::Half<D> half;
      return hn::Combine(tag, load_pairs(half, plane, offsets + hn::MaxLanes(half) / 2),
                         load_pairs(half, plane, offsets));
    }
  }

  // The pixels at the offsets, and those to their right.
  template <class T>
  static HWY_INLINE std::array<Vector<Real>, 2> read_pairs(const T* plane, const Offsets& offsets) {
    constexpr int kWide = kLanes<Real>;
    const Tag<Real> tag;
    Vector<Real> low, high;
    if constexpr (std::is_same_v<T, Real>) {
      low = load_pairs(tag, plane, offsets.data());
      high = load_pairs(tag, plane, offsets.data() + kWide / 2);
    } else {
      std::array<hwy::UnsignedFromSize<2 * sizeof(T)>, kWide> words;
      for (int lane = 0; lane < kWide; ++lane) {
        std::memcpy(&words[lane], plane + offsets[lane], 2 * sizeof(T));
      }
      const auto pairs = std::bit_cast<std::array<T, 2 * kWide>>(words);
      low = load_real(pairs.data());
      high = load_real(pairs.data() + kWide);
    }
    return {hn::ConcatEven(tag, high, low), hn::ConcatOdd(tag, high, low)};
  }

  // For an image of one column.
  template <class T>
  static HWY_INLINE std::array<Vector<Real>, 2> read_twice(const T* plane, const Offsets& offsets) {
    std::array<T, kLanes<Real>> pixels;
#pragma GCC unroll 1
    for (int lane = 0; lane < kLanes<Real>; ++lane) pixels[lane] = plane[offsets[lane]];
    const Vector<Real> values = load_real(pixels.data());
    return {values, values};
  }

  bool is_all_inside_;
  std::array<std::array<Offsets, kPairs>, kTaps> offsets_;
};

template <class Real, int kTaps>
class TileFootprints {
 public:
  static constexpr int kCapacity = GridTiles::kRows * GridTiles::kColumns / kLanes<Real>;

  // Prefetches as it goes: `pixels` under the taps, and `samples` at the points' own places. The
  // sampling is a copy, which no store can change.
  HWY_NOINLINE std::span<const Footprint<Real, kTaps>> place(const Real* map,
                                                             const GridTiles& tiles,
                                                             std::int64_t tile, Sampling sampling,
                                                             Upcoming pixels, Upcoming samples) {
    std::size_t size = 0;
    for (int row = 0; row < GridTiles::kRows; ++row) {
      const auto [begin, end] = tiles.run(tile, row);
      for (int first = begin; first < end; first += kLanes<Real>) {
        Footprint<Real, kTaps>& footprint = footprints_[size++];
        footprint.first = first;
        footprint.count = std::min(kLanes<Real>, end - first);
        footprint.place(coordinates_of(map, first, footprint.count, sampling), sampling);
        footprint.prefetch(pixels);
        samples.prefetch(first);
      }
    }
    return {footprints_.data(), size};
  }

 private:
  static HWY_INLINE Coordinates<Real> coordinates_of(const Real* map, int first, int count,
                                                     const Sampling& sampling) {
    if (sampling.map != kGridMap) return mapped_coordinates(map, first, sampling);
    const Real* pairs = map + 2 * std::int64_t{first};
    // The next tile's points.
    __builtin_prefetch(pairs + 2 * GridTiles::kColumns);
    __builtin_prefetch(pairs + 2 * GridTiles::kColumns + kLanes<Real>);
    return listed_coordinates(pairs, count);
  }

  std::array<Footprint<Real, kTaps>, kCapacity> footprints_;
};

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
