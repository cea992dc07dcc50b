// Where a tile of grid points falls in the image, worked out once for all channels. The arithmetic
// is that of backend/portable/sample.h, a vector at a time.
#if defined(TERCET_CPU_FOOTPRINT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_FOOTPRINT_INL
#undef TERCET_CPU_FOOTPRINT_INL
#else
#define TERCET_CPU_FOOTPRINT_INL
#endif

#include <algorithm>
#include <array>
#include <span>

#include "backend/cpu/simd-inl.hpp"
#include "backend/portable/sample.h"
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
      : points_(sampling.grid_height * sampling.grid_width),
        pitch_(std::max(sampling.grid_width, kColumns)),
        across_(divide_up(pitch_, kColumns)) {}

  std::int64_t points() const { return points_; }
  std::int64_t count() const { return across_ * divide_up(divide_up(points_, pitch_), kRows); }

  // Calls body(begin, end) for each run of points.
  template <class Body>
  void for_each_run(std::int64_t tile, const Body& body) const {
    const std::int64_t left = tile % across_ * kColumns;
    std::int64_t row_start = tile / across_ * kRows * pitch_;
    for (int row = 0; row < kRows && row_start < points_; ++row, row_start += pitch_) {
      const std::int64_t end = std::min(row_start + std::min(left + kColumns, pitch_), points_);
      body(static_cast<int>(row_start + left), static_cast<int>(end));
    }
  }

 private:
  std::int64_t points_, pitch_, across_;
};

template <class Real>
struct AxisPlaces {
  AxisPlaces() = default;

  HWY_INLINE AxisPlaces(Vector<Real> coordinate, int length, const Sampling& sampling) {
    const Vector<Real> extent =
        splat(half_extent(static_cast<Real>(length), sampling.align_corners));
    slope = extent;
    if (sampling.padding == kPadReflection) {
      coordinate -= splat<Real>(4) * hn::Round(coordinate * splat<Real>(0.25));
      const auto is_mirrored = hn::Abs(coordinate) > splat<Real>(1);
      const auto mirrored = hn::CopySign(splat<Real>(2), coordinate) - coordinate;
      coordinate = hn::IfThenElse(is_mirrored, mirrored, coordinate);
      slope = hn::IfThenElse(is_mirrored, hn::Neg(slope), slope);
    }
    const auto last = static_cast<Real>(length - 1);
    const Real margin = sampling.padding == kPadZeros ? 2 : 0;
    const Vector<Real> low = splat<Real>(0 - margin), high = splat<Real>(last + margin);
    Vector<Real> position = hn::IfThenElse(hn::IsInf(coordinate), coordinate,
                                           fused(coordinate, extent, splat<Real>(last / 2)));
    const auto is_low = position <= low, is_high = position >= high;
    slope = hn::IfThenZeroElse(hn::Or(is_low, is_high), slope);
    position = hn::IfThenElse(is_low, low, hn::IfThenElse(is_high, high, position));
    pixel = hn::IfThenElse(hn::IsNaN(position), splat<Real>(-2), hn::Floor(position));
    share = position - pixel;
  }

  // Whether the pixel that lies `step` further on is in 0..length-1.
  HWY_INLINE auto has_pixel(int step, int length) const {
    return hn::And(pixel >= splat<Real>(-step), pixel < splat<Real>(length - step));
  }

  Vector<Real> pixel;  // The first of the two.
  Vector<Real> share;  // Of the second.
  Vector<Real> slope;
};

// The values of the four pixels around each point, in row-major order.
template <class Real>
using Corners = std::array<Vector<Real>, 4>;

// One vector of grid points.
template <class Real>
class Footprint {
 public:
  using Index = IndexFor<Real>;

  HWY_INLINE void place(const Real* grid, int first_point, int point_count,
                        const Sampling& sampling) {
    constexpr int kWide = kLanes<Real>;
    const Tag<Real> tag;
    first = first_point;
    count = point_count;
    const Real* pairs = grid + 2 * std::int64_t{first};
    // The next tile's points.
    __builtin_prefetch(pairs + 2 * GridTiles::kColumns);
    __builtin_prefetch(pairs + 2 * GridTiles::kColumns + kWide);
    const auto low = load_first(tag, pairs, std::min(2 * count, kWide));
    const auto high = 2 * count > kWide ? load_first(tag, pairs + kWide, 2 * count - kWide) : low;
    const Vector<Real> xs = hn::ConcatEven(tag, high, low), ys = hn::ConcatOdd(tag, high, low);
    x = {xs, sampling.width, sampling};
    y = {ys, sampling.height, sampling};
    is_finite = hn::And(hn::IsFinite(xs), hn::IsFinite(ys));

    // Every lane gets pixels that are safe to read; read() sorts out the edges.
    const Vector<Real> column = clamp(x.pixel, sampling.width - 2);
    store(offset_of(clamp(y.pixel, sampling.height - 1), column, sampling.width), upper_.data());
    store(offset_of(clamp(y.pixel + splat<Real>(1), sampling.height - 1), column, sampling.width),
          lower_.data());
    const int width = sampling.width, height = sampling.height;
    is_all_inside_ =
        hn::AllTrue(tag, hn::And(x.has_pixel(0, width - 1), y.has_pixel(0, height - 1)));
    is_all_outside =
        hn::AllFalse(tag, hn::And(x.has_pixel(1, width + 1), y.has_pixel(1, height + 1)));
  }

  template <class T>
  HWY_INLINE Corners<Real> read(const T* plane, const Sampling& sampling) const {
    const Vector<Real> zero = splat<Real>(0);
    if (is_all_outside) return {zero, zero, zero, zero};
    const auto [a, b] = read_pairs(plane, upper_, sampling.width);
    const auto [c, d] = read_pairs(plane, lower_, sampling.width);
    if (is_all_inside_) return {a, b, c, d};

    // At a side of the image, the pair was read one pixel further in.
    const auto is_left_edge = x.pixel < zero;
    const auto is_right_edge = x.pixel > splat<Real>(sampling.width - 2);
    Corners<Real> corners{hn::IfThenElse(is_right_edge, b, a), hn::IfThenElse(is_left_edge, a, b),
                          hn::IfThenElse(is_right_edge, d, c), hn::IfThenElse(is_left_edge, c, d)};
    for (int corner = 0; corner < 4; ++corner) {
      const auto is_real = hn::And(x.has_pixel(corner % 2, sampling.width),
                                   y.has_pixel(corner / 2, sampling.height));
      corners[corner] = hn::IfThenElseZero(is_real, corners[corner]);
    }
    return corners;
  }

  // The processor cannot foresee a slanted walk. In a smooth warp, the tile's other rows fetch the
  // cache lines that lie between these two.
  template <class T>
  HWY_INLINE void prefetch(const T* plane) const {
    __builtin_prefetch(plane + upper_.front());
    __builtin_prefetch(plane + lower_[kLanes<Real> / 2]);
  }

  HWY_INLINE Corners<Real> weights() const {
    const Vector<Real> left = splat<Real>(1) - x.share, up = splat<Real>(1) - y.share;
    return {left * up, x.share * up, left * y.share, x.share * y.share};
  }

  AxisPlaces<Real> x, y;
  hn::Mask<Tag<Real>> is_finite;
  int first, count;
  bool is_all_outside;

 private:
  using Offsets = std::array<Index, kLanes<Real>>;

  static HWY_INLINE Vector<Real> clamp(Vector<Real> pixel, int last) {
    return hn::Max(hn::Min(pixel, splat<Real>(last)), splat<Real>(0));
  }

  static HWY_INLINE Vector<Index> offset_of(Vector<Real> row, Vector<Real> column, int width) {
    if constexpr (sizeof(Real) == 8) {
      return hn::ConvertTo(Tag<Index>(), row * splat<Real>(width) + column);
    } else {
      return hn::ConvertTo(Tag<Index>(), row) * splat<Index>(width) +
             hn::ConvertTo(Tag<Index>(), column);
    }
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
  static HWY_INLINE std::array<Vector<Real>, 2> read_pairs(const T* plane, const Offsets& offsets,
                                                           int width) {
    if constexpr (std::is_same_v<T, Real>) {
      if (width > 1) {
        const Tag<Real> tag;
        const Vector<Real> low = load_pairs(tag, plane, offsets.data());
        const Vector<Real> high = load_pairs(tag, plane, offsets.data() + kLanes<Real> / 2);
        return {hn::ConcatEven(tag, high, low), hn::ConcatOdd(tag, high, low)};
      }
    }
    std::array<T, kLanes<Real>> left, right;
    for (int lane = 0; lane < kLanes<Real>; ++lane) {
      left[lane] = plane[offsets[lane]];
      right[lane] = plane[offsets[lane] + (width > 1 ? 1 : 0)];
    }
    return {load_real(left.data()), load_real(right.data())};
  }

  Offsets upper_, lower_;  // Of each point's two rows.
  bool is_all_inside_;
};

template <class Real>
class TileFootprints {
 public:
  static constexpr int kCapacity = GridTiles::kRows * GridTiles::kColumns / kLanes<Real>;

  // Calls on_placed(footprint) as it goes, for the caller to prefetch what it will read first.
  template <class OnPlaced>
  std::span<const Footprint<Real>> place(const Real* grid, const GridTiles& tiles,
                                         std::int64_t tile, const Sampling& sampling,
                                         const OnPlaced& on_placed) {
    std::size_t size = 0;
    tiles.for_each_run(tile, [&](int begin, int end) {
      for (int first = begin; first < end; first += kLanes<Real>) {
        footprints_[size].place(grid, first, std::min(kLanes<Real>, end - first), sampling);
        on_placed(footprints_[size++]);
      }
    });
    return {footprints_.data(), size};
  }

 private:
  std::array<Footprint<Real>, kCapacity> footprints_;
};

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
