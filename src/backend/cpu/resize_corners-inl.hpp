// With channels that fill vectors and no more than two taps along either axis, a pixel is made
// straight from its four corners, in the order of the two passes that this saves.
#if defined(TERCET_CPU_RESIZE_CORNERS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_RESIZE_CORNERS_INL
#undef TERCET_CPU_RESIZE_CORNERS_INL
#else
#define TERCET_CPU_RESIZE_CORNERS_INL
#endif

#include "backend/cpu/resize_down-inl.hpp"
#include "backend/cpu/resize_table.hpp"
#include "backend/cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

template <class Real>
struct TapPair {
  HWY_INLINE TapPair(const Real* weights, int taps, std::int64_t pitch)
      : first(splat(weights[0])),
        second(splat(taps > 1 ? weights[1] : 0)),
        step(taps > 1 ? pitch : 0) {}

  HWY_INLINE Vector<Real> weigh(Vector<Real> a) const { return add_tap(splat<Real>(0), first, a); }
  HWY_INLINE Vector<Real> weigh(Vector<Real> a, Vector<Real> b) const {
    return add_tap(weigh(a), second, b);
  }

  Vector<Real> first, second;
  std::int64_t step;
};

// Makes one line of a strip. A pixel's last vector overlaps the one before it.
template <class T, class Real = RealFor<T>>
HWY_NOINLINE void blend_corners(const void* first_row, const Real* weights, const RowLayout& layout,
                                const ResizeTable<Real>& columns, Range strip, int channels,
                                void* target_row) {
  const TapPair<Real> down(weights, layout.taps, layout.pitch);
  const int* firsts = columns.firsts.data();
  const Real* across_weights = columns.weights_of(strip.begin);
  const int taps = columns.taps, last = channels - kLanes<Real>;
  T* to = static_cast<T*>(target_row) + strip.begin * channels;
  for (int x = strip.begin; x < strip.end; ++x, across_weights += taps, to += channels) {
    const TapPair<Real> across(across_weights, taps, channels);
    const T* pixel = static_cast<const T*>(first_row) + firsts[x] * channels;
    const auto for_each_channel = [&](const auto& blend) {
      for (int at = 0; at < last; at += kLanes<Real>) store_real(blend(pixel + at), to + at);
      store_real(blend(pixel + last), to + last);
    };
    if (down.step == 0 && taps == 1) {
      for_each_channel([&](const T* from) { return across.weigh(down.weigh(load_real(from))); });
    } else {
      const auto column = [&](const T* top) {
        return down.weigh(load_real(top), load_real(top + down.step));
      };
      for_each_channel(
          [&](const T* from) { return across.weigh(column(from), column(from + across.step)); });
    }
  }
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
