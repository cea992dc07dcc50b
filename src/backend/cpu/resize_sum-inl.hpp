// The long bands of a resize. A chunk is added up in interleaved runs, which are then halved down
// to one. Along a dense axis the runs are lanes; along any other, each is a line in the cache.
#if defined(TERCET_CPU_RESIZE_SUM_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_RESIZE_SUM_INL
#undef TERCET_CPU_RESIZE_SUM_INL
#else
#define TERCET_CPU_RESIZE_SUM_INL
#endif

#include <array>

#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/resize_down-inl.hpp"
#include "backend/cpu/resize_table.hpp"
#include "backend/cpu/small_planes-inl.hpp"
#include "backend/resize.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

template <class D>
HWY_INLINE hn::TFromD<D> add_halves(D /*tag*/, hn::Vec<D> lanes) {
  if constexpr (hn::MaxLanes(D()) == 1) {
    return hn::GetLane(lanes);
  } else {
    const hn::Half<D> half;
    return add_halves(half, hn::LowerHalf(half, lanes) + hn::UpperHalf(half, lanes));
  }
}

template <int runs, bool is_weighted, class T, class Real>
HWY_INLINE Real sum_dense_chunk(const T* from, const Real* weights, int taps) {
  constexpr int kWidth = kLanes<Real>, kVectors = runs / kWidth;
  std::array<Vector<Real>, kVectors> sums;
  for (auto& sum : sums) sum = splat<Real>(0);
  for_each_vector<runs>(0, taps, [&](int tap, int count) __attribute__((always_inline)) {
    for (int i = 0; i < kVectors && i * kWidth < count; ++i, tap += kWidth) {
      const int lanes = least(count - i * kWidth, kWidth);
      const Vector<Real> values = load_real(from + tap, lanes);
      sums[i] = is_weighted ? add_tap(sums[i], load_real(weights + tap, lanes), values)
                            : sums[i] + values;
    }
  });
  for (int half = kVectors / 2; half > 0; half /= 2) {
    for (int i = 0; i < half; ++i) sums[i] = sums[i] + sums[i + half];
  }
  return add_halves(Tag<Real>(), sums[0]);
}

// A task is a strip of `inner`, in one chunk of a panel.
template <class Real>
class ChunkAdder {
 public:
  ChunkAdder(const View& source, const View& sums, const ResizeAxis& axis, int runs, Range panel)
      : table_(axis, runs * kMostResizeTaps, panel),
        source_(source),
        sums_(sums.data<Real>() + panel.begin * source.shape[2]),
        inner_(source.shape[2]),
        outer_pitch_(sums.size() / sums.shape[0]),
        scale_(static_cast<Real>(sums.shape[2])),
        runs_(axis.taps <= kFewTaps ? least(runs, 16) : runs),
        strip_(std::min<std::int64_t>(inner_, kRoom / runs_)),
        by_strips_(divider_of(divide_up(inner_, strip_))),
        by_chunks_(divider_of(panel.end - panel.begin)) {}

  template <class T>
  void run(std::int64_t taps) const {
    const std::int64_t tasks = source_.shape[0] * by_chunks_.divisor * by_strips_.divisor;
    parallel_for(tasks, taps * strip_ * sizeof(Real), [&](auto begin, auto end) {
      if (inner_ > 1 || runs_ < 16) return add_lines(begin, end, weigh_down<T>);
      if (table_.pitch > 0) return add_lanes<16, true, T>(begin, end);
      runs_ == 16 ? add_lanes<16, false, T>(begin, end) : add_lanes<32, false, T>(begin, end);
    });
  }

 private:
  static constexpr int kFewTaps = 512, kRoom = 8192;

  template <int runs, bool is_weighted, class T>
  HWY_NOINLINE void add_lanes(std::int64_t begin, std::int64_t end) const {
    const std::int64_t length = source_.shape[1], chunks = by_chunks_.divisor;
    const Real scale = scale_;
    auto [outer, number] = divide(begin, by_chunks_);
    const T* row = source_.data<T>() + outer * length;
    Real* sums = sums_ + outer * outer_pitch_;
    for (std::int64_t task = begin; task < end; ++task, ++number) {
      if (number == chunks) {
        number = 0;
        row += length;
        sums += outer_pitch_;
      }
      const auto [first, taps, divisor] = table_.chunks[number];
      const Real sum =
          sum_dense_chunk<runs, is_weighted>(row + first, table_.weights_of(number), taps);
      sums[number] = sum / divisor * scale;
    }
  }

  HWY_NOINLINE void add_lines(std::int64_t begin, std::int64_t end,
                              decltype(&weigh_down<Real>) weigh) const {
    const std::int64_t size = size_of(source_.dtype);
    AlignedVector<Real> room(2 * runs_ * strip_);
    Real *lines = room.data(), *zeros = lines + runs_ * strip_;
    for (std::int64_t task = begin; task < end; ++task) {
      const auto [line, strip] = divide(task, by_strips_);
      const auto [outer, number] = divide(line, by_chunks_);
      const auto [first, taps, divisor] = table_.chunks[number];
      const auto width = static_cast<int>(std::min(strip_, inner_ - strip * strip_));
      const std::byte* from = source_.data<std::byte>() +
                              ((outer * source_.shape[1] + first) * inner_ + strip * strip_) * size;
      const Real* weights = table_.weights_of(number);
      if (table_.pitch == 0 && width == inner_) {
        // The lines of a mean lie as the source does, so they are added as one.
        const int rest = taps % runs_ * width, rows = taps / runs_, pitch = runs_ * width;
        weigh(from, weights, {zeros, pitch, rows + 1, 1, rest}, lines);
        weigh(from + rest * size, weights, {zeros, pitch, rows, 1, pitch - rest}, lines + rest);
      } else {
        for (int run = 0; run < runs_; ++run) {
          const int skipped = least(run, taps);
          weigh(from + skipped * inner_ * size, weights + skipped,
                {zeros, inner_, taps - skipped, runs_, width}, lines + run * width);
        }
      }
      finish(lines, width, divisor,
             sums_ + outer * outer_pitch_ + number * inner_ + strip * strip_);
    }
  }

  void finish(Real* lines, int width, Real divisor, Real* to) const {
    for (int half = runs_ / 2 * width; half >= width; half /= 2) {
      for_each_vector<kLanes<Real>>(0, half, [=](int x, int count) {
        store_real(load_real(lines + x, count) + load_real(lines + half + x, count), lines + x,
                   count);
      });
    }
    for_each_vector<kLanes<Real>>(0, width, [=, scale = scale_](int x, int count) {
      store_real(load_real(lines + x, count) / splat(divisor) * splat(scale), to + x, count);
    });
  }

  ChunkTable<Real> table_;
  const View& source_;
  Real* sums_;
  std::int64_t inner_, outer_pitch_;
  Real scale_;
  int runs_;
  std::int64_t strip_;
  Divider by_strips_, by_chunks_;
};

template <class T, class Real = RealFor<T>>
void sum_long_bands(Launch& launch, const View& source, const View& target, const ResizeAxis& axis,
                    int runs) {
  const bool is_narrow = target.dtype != kDTypeOf<Real>;
  const View sums = is_narrow ? launch.scratch(target.shape, kDTypeOf<Real>) : target;
  const int taps = least(axis.taps, runs * kMostResizeTaps);
  const auto chunks = static_cast<int>(target.shape[1] * target.shape[2]);
  for_each_panel(chunks, kMostTableWeights / (is_mean(axis) ? 4 : taps), [&](Range panel) {
    ChunkAdder<Real>(source, sums, axis, runs, panel).template run<T>(taps);
  });
  if (!is_narrow) return;
  const std::int64_t size = image_size(target);
  parallel_for(target.shape[0], size * sizeof(Real), [&](auto begin, auto end) {
    narrow_run(sums.data<Real>() + begin * size, (end - begin) * size, target.dtype,
               target.data<std::byte>() + begin * size * size_of(target.dtype));
  });
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
