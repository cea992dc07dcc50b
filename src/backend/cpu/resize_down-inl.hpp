// The pass of a resize down columns: a line is a weighted sum of rows, added in order.
#if defined(TERCET_CPU_RESIZE_DOWN_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_RESIZE_DOWN_INL
#undef TERCET_CPU_RESIZE_DOWN_INL
#else
#define TERCET_CPU_RESIZE_DOWN_INL
#endif

#include <array>

#include "backend/cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

// What the lines of a bundle share. Every step-th of their taps is taken.
struct RowLayout {
  const void* zeros;  // Stands in for a row that weighs nothing.
  std::int64_t pitch;
  int taps, step, width;
};

// A lane that weighs 0 is skipped, whatever it holds.
template <class V>
HWY_INLINE V add_tap(V sum, V weight, V value) {
  return hn::IfThenElse(weight != hn::Zero(hn::DFromV<V>()), fused(weight, value, sum), sum);
}

template <int count, bool is_first, class T, class Real>
HWY_INLINE void add_rows(const T* row, const Real* weights, RowLayout layout, int tap, Real* line) {
  std::array<const T*, count> rows;
  std::array<Vector<Real>, count> factors;
  for (int i = 0; i < count; ++i, tap += layout.step) {
    // Only a negative zero changes no sum.
    const bool counts = tap < layout.taps && weights[tap] != 0;
    rows[i] = counts ? row + tap * layout.pitch : static_cast<const T*>(layout.zeros);
    factors[i] = splat(counts ? weights[tap] : -Real{0});
  }
  for_each_vector<kLanes<Real>>(0, layout.width, [&](int x, int lanes) {
    Vector<Real> sum = is_first ? splat<Real>(0) : load_real(line + x, lanes);
    for (int i = 0; i < count; ++i) sum = fused(factors[i], load_real(rows[i] + x, lanes), sum);
    store_real(sum, line + x, lanes);
  });
}

// A few rows at a time, since the processor fetches ahead in only so many.
template <class T, class Real = RealFor<T>>
HWY_NOINLINE void weigh_down(const void* first_row, const Real* weights, const RowLayout& layout,
                             Real* line) {
  const auto* row = static_cast<const T*>(first_row);
  if (layout.taps <= 2 * layout.step) return add_rows<2, true>(row, weights, layout, 0, line);
  add_rows<4, true>(row, weights, layout, 0, line);
  for (int tap = 4 * layout.step; tap < layout.taps; tap += 4 * layout.step) {
    add_rows<4, false>(row, weights, layout, tap, line);
  }
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
