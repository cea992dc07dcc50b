// Adds up the terms of a few rows of pixels, by the steps of a RowPlan.
#if defined(TERCET_CPU_WRAP_SUMS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_WRAP_SUMS_INL
#undef TERCET_CPU_WRAP_SUMS_INL
#else
#define TERCET_CPU_WRAP_SUMS_INL
#endif

#include <algorithm>
#include <array>
#include <span>

#include "backend/cpu/simd-inl.hpp"
#include "backend/cpu/wrap_row.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE::wrap_sums {

inline constexpr int kBatch = 4;

// Narrow integers are added as 32 bits, whose low ones come out the same.
template <class T>
using SumFor = std::conditional_t<std::is_integral_v<T>,
                                  std::conditional_t<sizeof(T) < 4, std::uint32_t, T>, RealFor<T>>;

template <class T>
HWY_INLINE Vector<SumFor<T>> load_terms(const T* from, int count) {
  const Tag<SumFor<T>> sums;
  if constexpr (!std::is_integral_v<T>) {
    return load_real(from, count);
  } else if constexpr (sizeof(T) < 4) {
    return hn::PromoteTo(sums, load_first(hn::Rebind<T, decltype(sums)>(), from, count));
  } else {
    return load_first(sums, from, count);
  }
}

template <class T>
HWY_INLINE void store_sums(Vector<SumFor<T>> sums, T* to, int count) {
  const hn::Rebind<std::conditional_t<std::is_integral_v<T>, T, SumFor<T>>, Tag<SumFor<T>>> tag;
  if constexpr (!std::is_integral_v<T>) {
    store_real(sums, to, count);
  } else if constexpr (sizeof(T) < 4) {
    store_first(hn::TruncateTo(tag, sums), tag, to, count);
  } else {
    store_first(sums, tag, to, count);
  }
}

// Rows of pixels, and the first row of taps of each.
struct Rows {
  std::array<const std::byte*, kBatch> terms;
  std::array<std::byte*, kBatch> pixels;
  int count;
};

// The rows of taps that a row of pixels has. Fold takes them in turns, which keeps the order of its
// sums. Wrap adds them all up before it shuffles.
struct Layers {
  int turns, together;
  std::int64_t pitch;
  std::int64_t lead;     // In bytes: how far ahead terms are fetched.
  const std::byte* end;  // Of all terms.
};

// Only a single row may have loads that would pass the end of the terms.
template <class T, int count>
HWY_INLINE auto load_layers(const Rows& rows, const Layers& layers, std::int64_t place) {
  constexpr std::int64_t kWidth = kLanes<SumFor<T>>;
  const auto load_row = [&](int row) HWY_ATTR {
    const T* from = reinterpret_cast<const T*>(rows.terms[row]) + place;
    const std::int64_t left = count > 1 ? kWidth : reinterpret_cast<const T*>(layers.end) - from;
    __builtin_prefetch(reinterpret_cast<const std::byte*>(from) + layers.lead);
    return load_terms(from, static_cast<int>(std::min(left, kWidth)));
  };
  std::array<Vector<SumFor<T>>, count> terms;
  for (int row = 0; row < count; ++row) terms[row] = load_row(row);
  for (int layer = 1; layer < layers.together; ++layer) {
    place += layers.pitch;
    for (int row = 0; row < count; ++row) terms[row] += load_row(row);
  }
  return terms;
}

template <class T, int count>
void add_rows(const RowPlan& plan, const Rows& batch, const Layers& all_layers) {
  using Sum = SumFor<T>;
  using Index = IndexFor<Sum>;
  const Rows rows = batch;  // Copies that no store can change.
  const Layers layers = all_layers;
  const std::int64_t* loads = plan.steps.loads.data();
  const auto* tables = reinterpret_cast<const Index*>(plan.steps.tables.data());
  for (const RowPlan::Output& output : std::span(plan.vectors)) {
    std::array<Vector<Sum>, count> sums;
    sums.fill(hn::Zero(Tag<Sum>()));
    for (int turn = 0; turn < layers.turns; ++turn) {
      for (std::int64_t step = output.steps_begin; step < output.steps_end;) {
        const std::int64_t place = loads[step];
        const auto terms =
            load_layers<T, count>(rows, layers, output.shift + turn * layers.pitch + place);
        do {
          const Vector<Index> table = load(tables + step * kLanes<Sum>);
          const auto is_wanted = hn::RebindMask(Tag<Sum>(), table > splat<Index>(-1));
          const auto lanes =
              hn::IndicesFromVec(Tag<Sum>(), hn::And(table, splat<Index>(kLanes<Sum> - 1)));
          for (int i = 0; i < count; ++i) {
            sums[i] =
                hn::IfThenElse(is_wanted, sums[i] + hn::TableLookupLanes(terms[i], lanes), sums[i]);
          }
          ++step;
        } while (step < output.steps_end && loads[step] == place);
      }
    }
    const std::int64_t first = output.first;
    const int lanes = output.count;
    for (int i = 0; i < count; ++i)
      store_sums(sums[i], reinterpret_cast<T*>(rows.pixels[i]) + first, lanes);
  }
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE::wrap_sums
HWY_AFTER_NAMESPACE();

#endif
