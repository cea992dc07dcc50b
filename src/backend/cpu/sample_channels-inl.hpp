// Sampling with channels in the lanes, so that a tap is one plain load whatever the warp.
// Channels-last images are read as they lie. Planes that fit the cache are first turned into that
// order, a vector of channels at a time, inside a margin of zeros; their samples are turned back.
#if defined(TERCET_CPU_SAMPLE_CHANNELS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_CPU_SAMPLE_CHANNELS_INL
#undef TERCET_CPU_SAMPLE_CHANNELS_INL
#else
#define TERCET_CPU_SAMPLE_CHANNELS_INL
#endif

#include <algorithm>
#include <array>
#include <vector>

#include "backend/cpu/parallel.hpp"
#include "backend/cpu/sample_lanes-inl.hpp"
#include "backend/cpu/sample_walk-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {

// The sample at one point, from tap(row, column).
template <class Real, int kTaps, class Tap>
HWY_INLINE Vector<Real> blend_at(const PlacedRun<Real>& run, int point, const Tap& tap) {
  const auto blend_row = [&](int row) {
    return weigh<kTaps>([&](int column) { return tap(row, column); },
                        [&](int column) { return splat(run.across[column][point]); });
  };
  Vector<Real> sum = splat<Real>(kNothing);
#pragma GCC unroll 2
  for (int row = 0; row < kTaps; ++row)
    sum = add_weighted(sum, blend_row(row), splat(run.down[row][point]));
  return sum;
}

template <class T, int kTaps, class Real = RealFor<T>>
HWY_FLATTEN void sample_pixel_run(const Stack& stack, const PlacedRun<Real>& run,
                                  const PlacedRun<Real>& ahead) {
  const Sampling sampling = stack.sampling;
  const std::int64_t step = sampling.channels, pitch = step * sampling.width;
  const T *image = static_cast<const T*>(stack.pixels), *zeros = static_cast<const T*>(stack.zeros);
  T* to = static_cast<T*>(stack.samples) + run.first * step;
  for (int point = 0; point < run.count; ++point, to += step) {
    std::array<std::array<const T*, kTaps>, kTaps> taps;
    const bool is_whole = run.reach(point) == Reach::inside;
    for (int row = 0; row < kTaps; ++row) {
      for (int column = 0; column < kTaps; ++column) {
        const std::int64_t at = (run.offsets[point] + column) * step + row * pitch;
        taps[row][column] =
            is_whole || run.has_tap(point, row, column, sampling) ? image + at : zeros;
      }
    }
    const T* upcoming = image + ahead.offsets[point] * step + (kTaps - 1) * pitch;
    for_each_vector<kLanes<Real>>(0, sampling.channels, [&](int at, int count) {
      prefetch(upcoming + at);
      __builtin_prefetch(to + at + kLanes<Real> * step);
      const auto tap = [&](int row, int column) {
        return load_real(taps[row][column] + at, count);
      };
      store_real(blend_at<Real, kTaps>(run, point, tap), to + at, count);
    });
  }
}

// Images are [N, H, W, C], and samples [N, h, w, C].
template <class Real>
HWY_NOINLINE void sample_channels(RunKernel<Real> kernel, const View& images, const View& maps,
                                  const View& samples, const Sampling& sampling) {
  const std::vector<Real> zeros(sampling.channels);
  const auto stack_at = [&](std::int64_t image) {
    return Stack{sampling,
                 image,
                 sampling.channels,
                 {.pitch = sampling.width},
                 element_of(images, image * (images.size() / images.shape[0])),
                 element_of(samples, image * point_count(sampling) * sampling.channels),
                 zeros.data()};
  };
  sample_stacks<Real>(images.shape[0], stack_at, kernel, maps, samples, sampling);
}

// A vector for each pixel. The margin between two rows serves both.
class Stage {
 public:
  Stage(const Sampling& sampling, int lanes)
      : lanes_(lanes),
        pitch_(std::int64_t{sampling.width + sampling.taps - 1} * lanes),
        origin_(sampling.taps * pitch_ + std::int64_t{sampling.taps - 1} * lanes),
        size_(origin_ + (sampling.height + sampling.taps - 1) * pitch_) {}

  // All in elements.
  std::int64_t size() const { return size_; }
  std::int64_t origin() const { return origin_; }
  Frame frame() const {
    return {.pitch = static_cast<int>(pitch_), .step = lanes_, .idle = static_cast<int>(-origin_)};
  }

  // Where each pixel goes. The list is filled up to whole vectors, with a place past the margin.
  std::vector<int> places(const Sampling& sampling) const {
    std::vector<int> places(round_up(std::int64_t{sampling.height} * sampling.width, lanes_),
                            static_cast<int>(size_));
    int* place = places.data();
    for (int row = 0; row < sampling.height; ++row, place += sampling.width) {
      const auto start = static_cast<int>(origin_ + row * pitch_);
      for (int column = 0; column < sampling.width; ++column)
        place[column] = start + column * lanes_;
    }
    return places;
  }

  template <class Real>
  void clear_margin(Real* stage, const Sampling& sampling) const {
    std::int64_t end = 0;
    for (int row = 0; row < sampling.height; ++row) {
      std::fill(stage + end, stage + origin_ + row * pitch_, 0);
      end = origin_ + row * pitch_ + std::int64_t{sampling.width} * lanes_;
    }
    std::fill(stage + end, stage + size_, 0);
  }

 private:
  int lanes_;
  std::int64_t pitch_, origin_, size_;
};

// How many threads should stage these images, or 0. Staging has to fill most lanes, stay in the
// cache and be repaid by the points, and all stages may take three times the images' memory.
template <class Real>
HWY_NOINLINE int staging_threads(const View& images, const Sampling& sampling) {
  constexpr std::int64_t kMostBytes = 2 << 20;
  const std::int64_t bytes = Stage(sampling, kLanes<Real>).size() * std::int64_t{sizeof(Real)};
  const int least_points = sampling.height * sampling.width / (sampling.taps * sampling.taps + 2);
  if (2 * sampling.channels < std::max(kLanes<Real>, 8) || bytes > kMostBytes ||
      point_count(sampling) < least_points) {
    return 0;
  }
  const auto threads =
      static_cast<int>(std::min<std::int64_t>(thread_count(), 3 * images.bytes() / bytes));
  return threads >= std::min(thread_count(), 4) ? threads : 0;
}

template <class Real>
using Square = std::array<Vector<Real>, kLanes<Real>>;

// Elements by which the planes of a square are prefetched.
inline constexpr int kPlaneLead = 64;

template <class T, class Real = RealFor<T>>
HWY_FLATTEN void stage_planes(const void* planes, int channels, int pixels, const int* places,
                              Real* stage) {
  for (int at = 0; at < pixels; at += kLanes<Real>) {
    Square<Real> square;
    const T* from = static_cast<const T*>(planes) + at;
#pragma GCC unroll 16
    for (int channel = 0; channel < kLanes<Real>; ++channel) {
      __builtin_prefetch(from + kPlaneLead);
      square[channel] = load_real(from, std::min(kLanes<Real>, pixels - at));
      if (channel + 1 < channels) from += pixels;
    }
    deinterleave(square);
#pragma GCC unroll 16
    for (int lane = 0; lane < kLanes<Real>; ++lane) store(square[lane], stage + places[at + lane]);
  }
}

template <class Real, int kTaps>
HWY_FLATTEN void sample_square(const PlacedRun<Real>& run, int first, int count, const Real* origin,
                               std::int64_t pitch, Square<Real>& square) {
#pragma GCC unroll 2
  for (int lane = 0; lane < count; ++lane) {
    const Real* corner = origin + run.offsets[first + lane];
    square[lane] = blend_at<Real, kTaps>(run, first + lane, [&](int row, int column) {
      return load(corner + row * pitch + column * kLanes<Real>);
    });
  }
}

template <class T, class Real = RealFor<T>>
HWY_FLATTEN void store_square(const Square<Real>& given, int count, int channels,
                              std::int64_t points, void* planes) {
  Square<Real> square = given;
  deinterleave(square);
  T* to = static_cast<T*>(planes);
#pragma GCC unroll 16
  for (int channel = 0; channel < kLanes<Real>; ++channel, to += points) {
    if (channel == channels) return;
    __builtin_prefetch(to + kPlaneLead);
    store_real(square[channel], to, std::clamp(count, 1, kLanes<Real>));
  }
}

template <class Real>
struct StagedKernels {
  decltype(&stage_planes<Real>) stage;
  decltype(&sample_square<Real, 1>) sample;
  decltype(&store_square<Real>) store;
};

template <class Real>
HWY_NOINLINE void sample_staged(StagedKernels<Real> kernels, int threads, Launch& launch,
                                const View& images, const View& maps, const View& samples,
                                const Sampling& sampling) {
  constexpr int kWide = kLanes<Real>;
  const Stage layout(sampling, kWide);
  const Frame frame = layout.frame();
  const std::vector<int> places = layout.places(sampling);
  const int pixels = sampling.height * sampling.width;
  const std::int64_t points = point_count(sampling), runs = GridRuns(sampling).count();
  const std::int64_t groups = divide_up(sampling.channels, kWide),
                     stacks = images.shape[0] * groups;

  // A thread takes one stretch of the work, since it has to stage each stack that it touches.
  const std::int64_t workers = std::min<std::int64_t>(threads, stacks * runs);
  const std::int64_t cost = sampling.taps * (images.bytes() + samples.bytes()) / workers;
  const View stages = launch.scratch({workers, layout.size() + kWide}, kDTypeOf<Real>);
  parallel_for(workers, cost, [&](std::int64_t begin, std::int64_t end) {
    Real* stage = stages.data<Real>() + begin * stages.shape[1];
    layout.clear_margin(stage, sampling);
    Placer<Real> placer(maps, sampling);
    Square<Real> square;
    square.fill(splat<Real>(0));
    for_each_share(
        stacks * runs * begin / workers, stacks * runs * end / workers, runs,
        [&](std::int64_t stack, Range share) {
          const std::int64_t image = stack / groups;
          const int first_channel = static_cast<int>(stack % groups) * kWide;
          const int channels = std::min(kWide, sampling.channels - first_channel);
          const std::int64_t plane = image * sampling.channels + first_channel;
          kernels.stage(element_of(images, plane * pixels), channels, pixels, places.data(), stage);
          placer.visit(image, share, frame, [&](const auto& run, const auto& /*ahead*/) {
            for (int at = 0; at < run.count; at += kWide) {
              const int count = std::min(kWide, run.count - at);
              kernels.sample(run, at, count, stage + layout.origin(), frame.pitch, square);
              kernels.store(square, count, channels, points,
                            element_of(samples, plane * points + run.first + at));
            }
          });
        });
  });
}

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
