// The second step of pool_lines.hpp: from lines to outputs, a bundle at a time, whatever the dtype.
// It asks for the outputs of later tasks as it goes.
#if defined(TERCET_CPU_POOL_ACROSS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_POOL_ACROSS_INL
#undef TERCET_CPU_POOL_ACROSS_INL
#else
#define TERCET_CPU_POOL_ACROSS_INL
#endif

#include <span>
#include <vector>

#include "backend/cpu/pool_lines.hpp"
#include "backend/cpu/pool_summary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

template <class Index>
HWY_INLINE Vector<Index> load_table(const int* from) {
  if constexpr (sizeof(Index) == sizeof(int)) {
    return load(from);
  } else {
    return hn::PromoteTo(Tag<Index>(), hn::LoadU(hn::Rebind<int, Tag<Index>>(), from));
  }
}

// from[offsets], for offsets within `reach` vectors. A reach of 0 is a plain load.
template <int reach, class T>
HWY_INLINE Vector<T> pick(const T* from, Vector<IndexFor<T>> offsets) {
  const Tag<T> tag;
  if constexpr (reach == 0) {
    return load(from);
  } else if constexpr (reach == 1) {
    return hn::TableLookupLanes(load(from), hn::IndicesFromVec(tag, offsets));
  } else {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
    const auto permute = [&](auto low, auto high) __attribute__((always_inline)) {
      return Vector<IndexFor<T>>{sizeof(T) == 4
                                     ? _mm512_permutex2var_epi32(low, offsets.raw, high)
                                     : _mm512_permutex2var_epi64(low, offsets.raw, high)};
    };
    return hn::BitCast(tag,
                       permute(_mm512_loadu_si512(from), _mm512_loadu_si512(from + kLanes<T>)));
#else
    const auto last = splat<IndexFor<T>>(kLanes<T> - 1), within = hn::And(offsets, last);
    return hn::IfThenElse(hn::RebindMask(tag, offsets > last), pick<1>(from + kLanes<T>, within),
                          pick<1>(from, within));
#endif
  }
}

// The lanes of a bundle, as they move along their taps.
template <int reach, class Index>
struct BundleLanes {
  template <class Value>
  HWY_INLINE Vector<Value> add(const Value* values, int taps) const {
    Vector<Value> sum = splat<Value>(0);
    Vector<Index> shift = splat<Index>(0);
    for (; taps > 0; --taps, values += step, shift += column_step) {
      const Vector<Value> term = pick<reach>(values, offsets);
      sum += reach == 0 ? term
                        : hn::IfThenElseZero(hn::RebindMask(Tag<Value>(), extents > shift), term);
    }
    return sum;
  }

  template <class Value>
  HWY_INLINE Maxima<Value> find(const Value* values, const Index* pixels, int taps) const {
    Maxima<Value> best{pick<reach>(values, offsets), pick<reach>(pixels, offsets)};
    Vector<Index> shift = column_step;
    for (std::int64_t at = step; --taps > 0; at += step, shift += column_step) {
      const Maxima<Value> other{pick<reach>(values + at, offsets),
                                pick<reach>(pixels + at, offsets) + shift};
      const auto wins = best.loses_to(other);
      best.take_if(reach == 0 ? wins : hn::And(extents > shift, wins), other);
    }
    return best;
  }

  std::int64_t step;
  Vector<Index> column_step, offsets, extents;
};

// Each bundle's results may spill into those of the next.
template <int reach, Folding folding, class Value>
// NOLINTNEXTLINE(readability-function-cognitive-complexity): most branches are compiled away.
HWY_NOINLINE void fold_across(const LineTask& task, Value* results) {
  using Index = IndexFor<Value>;
  const LinePlan& plan = task.plan;
  const LinePattern& pattern = plan.patterns[task.tile.pattern];
  const std::span<const Bundle> bundles = pattern.bundles;
  const int *offsets = pattern.offsets.data(), *columns = pattern.columns.data(),
            *extents = pattern.extents.data();
  const int left = task.tile.targets.begin * plan.channels;
  const std::int64_t length = task.tile.targets.end * plan.channels - left, pitch = plan.line_pitch;
  const auto first_column = splat<Index>(task.tile.sources.begin);
  BundleLanes<reach, Index> lanes{plan.column_step * plan.channels, splat<Index>(plan.column_step),
                                  splat<Index>(0), splat<Index>(0)};
  const Value *values = task.buffer<Value>(LineTask::kLines), *heights = nullptr, *widths = nullptr;
  const Index* pixels = task.buffer<Index>(LineTask::kLinePixels);
  auto* winners = task.buffer<Index>(LineTask::kResultPixels);
  if constexpr (folding == Folding::means) {
    heights = std::get<std::vector<Value>>(plan.divisors).data();
    widths = heights + plan.window_rows + left;
  }
  const bool has_reciprocals = plan.has_reciprocals;
  constexpr int kLead = 2048;
  ReadAhead next_values(task.values, kLead, kLanes<Value> * task.value_size);
  ReadAhead next_indices(task.index_size > 0 ? task.indices : task.values, kLead,
                         kLanes<Value> / 2 * task.index_size);
  for (int row = task.rows.begin, end = task.rows.end; row < end; ++row) {
    const auto height = splat<Value>(folding == Folding::means ? heights[row] : 1);
    for (const Bundle& bundle : bundles) {
      const std::int64_t source = bundle.source, target = bundle.target;
      next_values.fetch();
      if constexpr (reach != 0) {
        lanes.offsets = load_table<Index>(offsets + target);
        lanes.extents = load_table<Index>(extents + target);
      }
      if constexpr (folding == Folding::maxima) {
        next_indices.fetch();
        next_indices.fetch();
        const auto best = lanes.find(values + source, pixels + source, bundle.taps);
        const auto column =
            reach == 0 ? splat<Index>(bundle.column) : load_table<Index>(columns + target);
        store(best.values, results + target);
        store(best.pixels + column + first_column, winners + target);
      } else {
        Vector<Value> sum = lanes.add(values + source, bundle.taps);
        if constexpr (folding == Folding::means) {
          const Vector<Value> taps = load(widths + target) * height;
          sum = has_reciprocals ? sum * taps : sum / taps;
        }
        store(sum, results + target);
      }
    }
    values += pitch;
    pixels += pitch;
    results += length;
    winners += length;
  }
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
