// Sums of real elements, in an order that is the same for every inner extent. A run is cut into
// bands. A band has as many partial sums as a vector has lanes, which take its rows in turn and are
// then halved. They are the lanes of one vector if the run is dense, and a vector each if
// there are many runs side by side.
#if defined(TERCET_CPU_SUM_RUNS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_SUM_RUNS_INL
#undef TERCET_CPU_SUM_RUNS_INL
#else
#define TERCET_CPU_SUM_RUNS_INL
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "backend/cpu/fold-inl.hpp"
#include "backend/cpu/parallel.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

template <class T>
class RunSums {
 public:
  RunSums(const FoldStages& stages, const View& x)
      : stages_(stages), plan_(stages.plan()), x_(x.data<T>()), end_(x_ + x.size()) {}

  void compute() const {
    // With one part each, threads find what they read last time still in their own caches.
    constexpr std::int64_t kCacheBytes = 2 << 20;
    const std::int64_t bytes = (end_ - x_) * sizeof(T), tiles = plan_.tiles,
                       threads = thread_count();
    const std::int64_t part = bytes <= threads * kCacheBytes ? divide_up(tiles, threads) : 1;
    parallel_for(divide_up(tiles, part), bytes / tiles * part, [&](auto first, auto last) {
      HWY_ALIGN FoldBuffer<Real, 1> totals;
      const std::int64_t begin = first * part, end = std::min(last * part, tiles);
      plan_.inner == 1 ? sum_dense_runs(begin, end, totals.data())
                       : sum_columns(begin, end, totals.data());
    });
  }

 private:
  using Real = RealFor<T>;
  using V = Vector<Real>;
  static constexpr int kWidth = kLanes<Real>;
  static constexpr int kBandRows = 16 * kWidth;

  // In elements. Short runs would leave the processor's own prefetching no time to start.
  static constexpr int kAhead = 2048 / sizeof(T);

  static HWY_INLINE V nothing() { return LaneSum<Real>::identity(); }

  // The lanes past the count hold anything.
  HWY_INLINE V load_some(const T* from, int count) const {
    return HWY_LIKELY(end_ - from >= kWidth) ? load_real(from) : load_last(from, count);
  }
  static HWY_NOINLINE V load_last(const T* from, int count) { return load_real(from, count); }

  HWY_INLINE V load_terms(const T* from, int count) const {
    return hn::IfThenElse(hn::FirstN(Tag<Real>(), count), load_some(from, count), nothing());
  }

  HWY_INLINE Real sum_dense_band(const T* from, int rows) const {
    V sums = nothing();
    for (; rows >= kWidth; rows -= kWidth, from += kWidth) {
      __builtin_prefetch(from + kAhead);
      sums += load_real(from);
    }
    if (rows > 0) sums += load_terms(from, rows);
    HWY_UNROLL(4)
    for (IndexFor<Real> half = kWidth / 2; half > 0; half /= 2) {
      const auto partners = hn::Xor(count_from(IndexFor<Real>{0}), splat(half));
      sums += hn::TableLookupLanes(sums, hn::IndicesFromVec(Tag<Real>(), partners));
    }
    return hn::GetLane(sums);
  }

  void sum_dense_runs(std::int64_t begin, std::int64_t end, Real* totals) const {
    constexpr std::int64_t kAtOnce = kFoldBlockBytes / sizeof(Real);
    const FoldTile first = fold_tile(plan_, begin);
    const T* from = x_ + first_element(plan_, first);
    const std::int64_t length = plan_.length, chunk = plan_.chunk;
    for (std::int64_t left = length - first.first_row; begin < end; begin += kAtOnce) {
      const auto count = static_cast<int>(std::min(kAtOnce, end - begin));
      for (int tile = 0; tile < count; ++tile) {
        const auto rows = static_cast<int>(std::min(left, chunk));
        Real total = -0.0;
        for (int top = 0; top < rows; top += kBandRows) {
          total += sum_dense_band(from + top, least(kBandRows, rows - top));
        }
        totals[tile] = total;
        from += rows;
        left = left == rows ? length : left - rows;
      }
      stages_.write(totals, begin, count);
    }
  }

  // Short rows are read as one stream, into sums that stay in the first-level cache.
  HWY_INLINE void sum_narrow_band(const T* from, int rows, int columns, Real* sums) const {
    const int width = kWidth * columns;
    for (int at = 0; at <= width; at += kWidth) store(nothing(), sums + at);
    for (int left = rows * columns; left > 0; left -= width, from += width) {
      const int count = least(left, width), whole = count & -kWidth;
      for (int at = 0; at < whole; at += kWidth) {
        store(load(sums + at) + load_real(from + at), sums + at);
      }
      if (whole == count) continue;
      store(load(sums + whole) + load_terms(from + whole, count - whole), sums + whole);
    }
    for (int half = width / 2; half >= columns; half /= 2) {
      for (int at = 0; at < half; at += kWidth) {
        store(load(sums + at) + load(sums + at + half), sums + at);
      }
    }
  }

  // A pass down a band strides, so it asks meanwhile for its share of the next, in order.
  HWY_INLINE V sum_wide_band(const T* from, int rows, int columns, const T* ahead) const {
    const std::int64_t pitch = plan_.inner;
    std::array<V, kWidth> sums;
    HWY_UNROLL(16)
    for (V& sum : sums) sum = nothing();
    for (; rows >= kWidth && end_ - from >= kWidth * (pitch + 1); rows -= kWidth) {
      HWY_UNROLL(16)
      for (int row = 0; row < kWidth; ++row, from += pitch, ahead += columns) {
        __builtin_prefetch(ahead, 0, 2);
        sums[row] += load_real(from);
      }
    }
    if (rows > 0) {
      std::array<V, kWidth> rest = sums;
      for (unsigned row = 0, end = rows; row < end; ++row) {
        rest[row % kWidth] += load_some(from + row * pitch, columns);
      }
      sums = rest;
    }
    HWY_UNROLL(16)
    for (int row = kWidth - 1; row > 0; --row) {
      sums[row - std::bit_floor<unsigned>(row)] += sums[row];
    }
    return sums[0];
  }

  void sum_columns(std::int64_t begin, std::int64_t end, Real* totals) const {
    HWY_ALIGN FoldBuffer<Real, 1> narrow;
    const bool is_narrow = plan_.inner * sizeof(V) <= kFoldBlockBytes;
    for (std::int64_t number = begin; number < end; ++number) {
      const FoldTile tile = fold_tile(plan_, number);
      for (int top = 0; top < tile.rows; top += kBandRows) {
        const T* from = x_ + first_element(plan_, tile) + top * plan_.inner;
        const int rows = least(kBandRows, tile.rows - top);
        if (is_narrow) sum_narrow_band(from, rows, tile.columns, narrow.data());
        for (int at = 0; at < tile.columns; at += kWidth) {
          const T* ahead = from + rows * (plan_.inner + at);
          const V sums =
              is_narrow ? load(&narrow[at])
                        : sum_wide_band(from + at, rows, least(kWidth, tile.columns - at), ahead);
          store(top == 0 ? sums : load(totals + at) + sums, totals + at);
        }
      }
      stages_.write(totals, first_total(plan_, tile), tile.columns);
    }
  }

  const FoldStages& stages_;
  const FoldPlan& plan_;
  const T *x_, *end_;
};

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
