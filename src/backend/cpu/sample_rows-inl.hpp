// Moves rows of a few channels between an array, of any float dtype and either layout, and a buffer
// in which each pixel has kDepth channels side by side.
#if defined(TERCET_CPU_SAMPLE_ROWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_SAMPLE_ROWS_INL
#undef TERCET_CPU_SAMPLE_ROWS_INL
#else
#define TERCET_CPU_SAMPLE_ROWS_INL
#endif

#include <algorithm>
#include <array>

#include "backend/cpu/interleave-inl.hpp"
#include "backend/cpu/simd-inl.hpp"
#include "backend/launch.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

// Some channels of one image. Strides are in elements.
struct ChannelBlock {
  ChannelBlock(const View& view, bool is_interleaved, std::int64_t image, int first, int count)
      : memory(view.memory),
        plane(is_interleaved ? 1 : view.shape[2] * view.shape[3]),
        step(is_interleaved ? view.shape[1] : 1),
        start(view.offset + image * view.shape[1] * view.shape[2] * view.shape[3] + first * plane),
        channels(count) {}

  template <class T>
  HWY_INLINE T* at(int position) const {
    return static_cast<T*>(memory) + start + position * step;
  }

  void* memory;
  std::int64_t plane, step, start;
  int channels;
};

// Missing channels become zeros, and so may up to a vector of pixels past the end. The row that
// starts `ahead` pixels on is prefetched.
template <class T, int kDepth, class Real = RealFor<T>>
void read_row(const ChannelBlock& block, int first, int length, int ahead, Real* to) {
  constexpr int kWide = kLanes<Real>;
  const std::int64_t plane = block.plane, step = block.step, lead = ahead * step;
  const int channels = block.channels;
  const T* from = block.at<const T>(first);
  if (kDepth > 1 && step > 1) {
    for (int left = length; left > 0; --left, from += step, to += kDepth) {
      __builtin_prefetch(from + lead);
      store(load_real(from, channels), to);
    }
    return;
  }
  for (int left = length; left > 0; left -= kWide, from += kWide, to += kWide * kDepth) {
    const int count = std::min(left, kWide);
    std::array<Vector<Real>, kDepth> vectors;
    const T* row = from;
#pragma GCC unroll 16
    for (int channel = 0; channel < kDepth; ++channel, row += plane) {
      vectors[channel] = splat<Real>(0);
      if (channel >= channels) continue;
      __builtin_prefetch(row + lead);
      vectors[channel] = load_real(row, count);
    }
    unzip<kWide>(vectors);
#pragma GCC unroll 16
    for (int at = 0; at < kDepth; ++at) store(vectors[at], to + at * kWide);
  }
}

template <class Real>
HWY_INLINE Vector<Real> load_sums(const double* from) {
  if constexpr (sizeof(Real) == 8) {
    return load(from);
  } else if constexpr (HWY_TARGET == HWY_EMU128) {
    // Highway's emulation would turn an infinity into the greatest float.
    std::array<Real, kLanes<Real>> narrow;
    for (int lane = 0; lane < kLanes<Real>; ++lane) narrow[lane] = static_cast<Real>(from[lane]);
    return load(narrow.data());
  } else {
    const hn::Half<Tag<Real>> half;
    return hn::Combine(Tag<Real>(), hn::DemoteTo(half, load(from + kLanes<double>)),
                       hn::DemoteTo(half, load(from)));
  }
}

// Reads the buffer up to a whole vector of pixels.
template <class T, int kDepth, class Real = RealFor<T>>
void write_row(const ChannelBlock& block, int first, int length, int ahead, const double* from) {
  constexpr int kWide = kLanes<Real>;
  const std::int64_t plane = block.plane, step = block.step, lead = ahead * step;
  const int channels = block.channels;
  T* to = block.at<T>(first);
  if (kDepth > 1 && step > 1) {
    for (int left = length; left > 0; --left, from += kDepth, to += step) {
      __builtin_prefetch(to + lead);
      store_real(load_sums<Real>(from), to, channels);
    }
    return;
  }
  for (int left = length; left > 0; left -= kWide, from += kWide * kDepth, to += kWide) {
    const int count = std::min(left, kWide);
    std::array<Vector<Real>, kDepth> vectors;
#pragma GCC unroll 16
    for (int at = 0; at < kDepth; ++at) vectors[at] = load_sums<Real>(from + at * kWide);
    unzip<kDepth>(vectors);
    T* row = to;
#pragma GCC unroll 16
    for (int channel = 0; channel < kDepth; ++channel, row += plane) {
      if (channel >= channels) continue;
      __builtin_prefetch(row + lead);
      store_real(vectors[channel], row, count);
    }
  }
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
