// Sampling with points in the lanes. Each lane loads a few neighbouring elements at once: a row of
// its taps in a plane, or all channels of a pixel. Taps outside the image are read where they fall,
// which is in a neighbouring row or plane, and then masked.
#if defined(TERCET_CPU_SAMPLE_POINTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_SAMPLE_POINTS_INL
#undef TERCET_CPU_SAMPLE_POINTS_INL
#else
#define TERCET_CPU_SAMPLE_POINTS_INL
#endif

#include <algorithm>
#include <array>
#include <cstdint>

#include "backend/cpu/sample_lanes-inl.hpp"
#include "backend/cpu/sample_walk-inl.hpp"
#include "backend/sample.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

// Tap by tap, for the rare vector that is unsafe.
template <class T, class Real = RealFor<T>>
HWY_NOINLINE void sample_carefully(const Stack& stack, const PlacedRun<Real>& run, int first) {
  const Sampling& sampling = stack.sampling;
  const int count = std::min(kLanes<Real>, run.count - first);
  const std::int64_t plane = stack.frame.step > 1 ? 1 : sampling.height * sampling.width;
  for (std::int64_t channel = 0; channel < stack.channels; ++channel) {
    const T* pixels = static_cast<const T*>(stack.pixels) + channel * plane;
    Vector<Real> sum = splat<Real>(kNothing);
    for (int row = 0; row < sampling.taps; ++row) {
      Vector<Real> row_sum = splat<Real>(kNothing);
      for (int column = 0; column < sampling.taps; ++column) {
        const int shift = row * stack.frame.pitch + column * stack.frame.step;
        std::array<T, kLanes<Real>> taps{};
        for (int lane = 0; lane < count; ++lane) {
          if (!run.has_tap(first + lane, row, column, sampling)) continue;
          taps[lane] = pixels[run.offsets[first + lane] + shift];
        }
        row_sum = add_weighted(row_sum, load_real(taps.data()), load(&run.across[column][first]));
      }
      sum = add_weighted(sum, row_sum, load(&run.down[row][first]));
    }
    T* to = static_cast<T*>(stack.samples) + channel * point_count(sampling) + run.first + first;
    store_real(sum, to, count);
  }
}

// The lanes in which that tap is in the image.
template <class Real>
TERCET_SAMPLE_STEP auto has_taps(const PlacedRun<Real>& run, int first, int row, int column,
                                 const Sampling& sampling) {
  const auto is_within = [](Vector<Real> start, int tap, int length) {
    return hn::And(start >= splat<Real>(-tap), start < splat<Real>(length - tap));
  };
  return hn::And(is_within(load(&run.top[first]), row, sampling.height),
                 is_within(load(&run.left[first]), column, sampling.width));
}

// The samples of kAtOnce channels: one of a plane, whose rows of taps go two at a time, or all of
// a pixel.
template <class T, int kTaps, int kAtOnce, class Real = RealFor<T>>
// NOLINTNEXTLINE(readability-function-cognitive-complexity): most branches are compiled away.
HWY_INLINE std::array<Vector<Real>, kAtOnce> blend_vector(const T* pixels, const Stack& stack,
                                                          const PlacedRun<Real>& run, int first) {
  const Reach reach = run.reach(first);
  const std::int64_t pitch = stack.frame.pitch;
  constexpr bool kIsPlane = kAtOnce == 1;
  constexpr int kRows = kIsPlane ? std::min(kTaps, 2) : 1, kStarts = kIsPlane ? kRows : kTaps;
  using Reader = Neighbours<T, kIsPlane ? kTaps : kAtOnce>;
  std::array<Vector<Real>, kAtOnce> sums;
  sums.fill(splat<Real>(kNothing));
#pragma GCC unroll 1
  for (int top = 0; top < kTaps; top += kRows) {
    std::array<typename Reader::Values, kStarts> taps;
    if (HWY_LIKELY(reach <= Reach::edge)) {
      taps =
          Reader::template read<kStarts>(pixels + top * pitch, kIsPlane ? pitch : stack.frame.step,
                                         &run.offsets[first], stack.may_gather);
    } else {
      for (auto& values : taps) values.fill(splat<Real>(0));
    }
    const auto tap = [&](int row, int column, int channel) -> Vector<Real>& {
      return kIsPlane ? taps[row][column] : taps[column][channel];
    };
    if (HWY_UNLIKELY(reach == Reach::edge)) {
#pragma GCC unroll 8
      for (int at = 0; at < kRows * kTaps; ++at) {
        const int row = at / kTaps, column = at % kTaps;
        const auto is_real = has_taps(run, first, top + row, column, stack.sampling);
        for (int channel = 0; channel < kAtOnce; ++channel) {
          tap(row, column, channel) = hn::IfThenElseZero(is_real, tap(row, column, channel));
        }
      }
    }
#pragma GCC unroll 4
    for (int at = 0; at < kRows * kAtOnce; ++at) {
      const int row = at / kAtOnce, channel = at % kAtOnce;
      const auto sum = weigh<kTaps>([&](int column) { return tap(row, column, channel); },
                                    [&](int column) { return load(&run.across[column][first]); });
      sums[channel] = add_weighted(sums[channel], sum, load(&run.down[top + row][first]));
    }
  }
  return sums;
}

// The nearest bytes need no arithmetic: a NaN has no tap in the image, and so gives 0 as it should.
template <int kAtOnce>
HWY_INLINE std::array<Vector<std::uint32_t>, kAtOnce> pick_bytes(const std::uint8_t* pixels,
                                                                 const Stack& stack,
                                                                 const PlacedRun<float>& run,
                                                                 int first) {
  const Reach reach = run.reach(first);
  Vector<std::uint32_t> words = splat(0U);
  if (HWY_LIKELY(reach <= Reach::edge)) {
    words = Neighbours<std::uint8_t, kAtOnce>::template read_words<1>(
        pixels, 0, &run.offsets[first], stack.may_gather)[0][0];
  }
  if (HWY_UNLIKELY(reach == Reach::edge)) {
    words = hn::IfThenElseZero(
        hn::RebindMask(Tag<std::uint32_t>(), has_taps(run, first, 0, 0, stack.sampling)), words);
  }
  std::array<Vector<std::uint32_t>, kAtOnce> bytes;
  for (int channel = 0; channel < kAtOnce; ++channel) {
    bytes[channel] = hn::And(hn::ShiftRightSame(words, 8 * channel), splat(0xFFU));
  }
  return bytes;
}

template <class T, class V>
HWY_INLINE void store_samples(V samples, T* to, int count, bool is_streamed, std::int64_t lead) {
  if constexpr (std::is_floating_point_v<T>) {
    if (is_streamed) return hn::Stream(samples, Tag<T>(), to);
  }
  prefetch(to + lead);
  if constexpr (std::is_same_v<V, Vector<std::uint32_t>>) {
    store_first(hn::U8FromU32(samples), hn::Rebind<T, Tag<float>>(), to, count);
  } else {
    store_real(samples, to, count);
  }
}

// The processor cannot foresee a slanted walk. This asks for each cache line along a vector of
// points, and the tile's other rows for those above and below.
template <int kAtOnce, class T, class Real>
HWY_INLINE void prefetch_pixels(const T* pixels, const PlacedRun<Real>& run, int first) {
  constexpr int kStep = std::min<int>(kLanes<Real> / 2, 64 / kAtOnce / sizeof(T));
  static_assert(kStep > 0);
  for (int lane = 0; lane < kLanes<Real>; lane += kStep) {
    prefetch(pixels + run.offsets[first + lane]);
  }
}

template <class T, int kTaps, int kAtOnce, class Real = RealFor<T>>
HWY_FLATTEN void sample_point_run(const Stack& given, const PlacedRun<Real>& run,
                                  const PlacedRun<Real>& ahead) {
  constexpr int kWide = kLanes<Real>;
  const Stack stack = given;  // No store can change a copy.
  const std::int64_t points = point_count(stack.sampling), lead = ahead.first - run.first;
  const int size = run.count;
  const T* from = static_cast<const T*>(stack.pixels);
  T* samples = static_cast<T*>(stack.samples) + run.first;
  for (int left = stack.channels; left > 0; left -= kAtOnce) {
    const T* bottom = from + std::int64_t{kTaps - 1} * stack.frame.pitch;
    for (int at = 0; at < size; at += kWide) {
      prefetch_pixels<kAtOnce>(bottom, ahead, at);
      const auto sums = [&] {
        if constexpr (std::is_integral_v<T> && kTaps == 1) {
          return pick_bytes<kAtOnce>(from, stack, run, at);
        } else {
          return blend_vector<T, kTaps, kAtOnce>(from, stack, run, at);
        }
      }();
#pragma GCC unroll 4
      for (int channel = 0; channel < kAtOnce; ++channel) {
        if (channel > 1 && channel == left) break;
        store_samples(sums[channel], samples + channel * points + at, std::min(kWide, size - at),
                      stack.is_streamed, lead);
      }
    }
    if constexpr (kAtOnce > 1) break;
    from += stack.sampling.height * stack.sampling.width;
    samples += points;
  }
  for (int at = 0; run.has_unsafe && at < size; at += kWide) {
    if (run.reach(at) == Reach::unsafe) sample_carefully<T>(given, run, at);
  }
}

// Samples that would only flush the caches go past them, which spares reading their lines first.
template <class Real>
bool is_worth_streaming(const View& samples, const Sampling& sampling) {
  constexpr std::int64_t kLeastBytes = 8 << 20;
  return samples.bytes() >= kLeastBytes && point_count(sampling) % kLanes<Real> == 0 &&
         reinterpret_cast<std::uintptr_t>(samples.data<void>()) % sizeof(Vector<Real>) == 0;
}

// A stack has up to kFewChannels channels, which are interleaved or lie in planes.
template <class Real>
HWY_NOINLINE void sample_points(RunKernel<Real> kernel, bool is_interleaved, const View& images,
                                const View& maps, const View& samples, const Sampling& sampling) {
  const std::int64_t groups = divide_up(sampling.channels, kFewChannels);
  const std::int64_t pixels = std::int64_t{sampling.height} * sampling.width;
  const bool is_streamed = is_worth_streaming<Real>(samples, sampling),
             may_gather = has_fast_gathers();
  const auto stack_at = [&](std::int64_t number) {
    const std::int64_t image = number / groups;
    const int first = static_cast<int>(number % groups) * kFewChannels;
    const int channels = least(kFewChannels, sampling.channels - first);
    const int step = is_interleaved ? channels : 1;
    Frame frame{.pitch = step * sampling.width, .step = step};

    // No load takes more than kFewChannels elements.
    const std::int64_t plane = image * sampling.channels + first;
    const std::int64_t last_load = (sampling.taps - 1) * std::int64_t{frame.pitch + step} +
                                   (is_interleaved ? 0 : (channels - 1) * pixels);
    const std::int64_t room = images.size() - plane * pixels - last_load - kFewChannels;
    frame.highest = static_cast<int>(std::clamp<std::int64_t>(room, frame.lowest, frame.highest));
    frame.lowest = static_cast<int>(std::max<std::int64_t>(-plane * pixels, frame.lowest));
    return Stack{.sampling = sampling,
                 .image = image,
                 .channels = channels,
                 .frame = frame,
                 .pixels = element_of(images, plane * pixels),
                 .samples = element_of(samples, plane * point_count(sampling)),
                 .is_streamed = is_streamed,
                 .may_gather = may_gather};
  };
  sample_stacks<Real>(images.shape[0] * groups, stack_at, kernel, maps, samples, sampling);
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
