// Both passes run on four rows at a time, through a buffer that stays in the cache. Going down, the
// four rows share their loads; going across, they hide each other's latency. Channels that
// fill vectors go across as they went down, with four pixels that share their loads.
#define HWY_TARGET_INCLUDE "backend/cpu/blur.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "backend/blur.hpp"
#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/simd-inl.hpp"
#include "backend/cpu/small_planes-inl.hpp"
#include "backend/portable/blur.h"
#include "backend/portable/window.h"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

constexpr int kRows = 4;

// Narrow enough that the rows under the kernel stay in the second-level cache.
constexpr int kStripWidth = 2048;

template <class Real>
using Rows = std::array<Vector<Real>, kRows>;

// Filters kRows neighbours along an axis, whose pixels the pointers around `centre` show.
template <class T, class Real>
HWY_INLINE Rows<Real> filter_along(const T* const* centre, std::int64_t at, int count,
                                   const Real* weights, int radius) {
  Rows<Real> above, below, sums;
  for (int row = 0; row < kRows; ++row) {
    above[row] = below[row] = load_real(centre[row] + at, count);
    sums[row] = above[row] * splat(weights[0]);
  }
#pragma GCC unroll 4
  for (int tap = 1; tap <= radius; ++tap) {
    above = {load_real(centre[-tap] + at, count), above[0], above[1], above[2]};
    below = {below[1], below[2], below[3], load_real(centre[kRows - 1 + tap] + at, count)};
    for (int row = 0; row < kRows; ++row) {
      sums[row] = fused(splat(weights[tap]), above[row] + below[row], sums[row]);
    }
  }
  return sums;
}

// A task is kRows rows of a strip.
struct Geometry {
  Geometry(const View& source, int channel_count, std::span<const double> weights)
      : height(static_cast<int>(source.shape[1])),
        width(static_cast<int>(source.shape[2])),
        channels(channel_count),
        radius(static_cast<int>(weights.size()) - 1),
        strip_width(
            least(width, greatest(kStripWidth / channels, least(16 * radius, kStripWidth)))),
        by_bands(divider_of(divide_up(height, kRows))),
        by_strips(divider_of(divide_up(width, strip_width))) {}

  std::int64_t tasks_in_image() const { return by_bands.divisor * by_strips.divisor; }

  int height, width, channels, radius, strip_width;
  Divider by_bands, by_strips;
};

template <class T>
class StripFilter {
 public:
  using Real = RealFor<T>;

  StripFilter(const Geometry& geometry, std::span<const double> weights)
      : image_(geometry),
        weights_(weights.begin(), weights.end()),
        margin_(has_many_channels() ? 0 : image_.radius),
        pitch_(round_up(
                   (least(image_.strip_width + 2 * image_.radius, image_.width + 2 * margin_) + 1) *
                       std::int64_t{image_.channels},
                   kLanes<Real>) +
               kLanes<Real>),
        source_rows_(kRows + 2 * image_.radius),
        pixels_(has_many_channels() ? image_.strip_width + kRows + 2 * image_.radius : 0),
        buffer_(kRows * pitch_) {}

  HWY_NOINLINE void run(const T* source, T* target, std::int64_t begin, std::int64_t end) {
    const int row_size = image_.width * image_.channels;
    for (std::int64_t task = begin; task < end; ++task) {
      const Division band = divide(task, image_.by_bands);
      const Division place = divide(band.quotient, image_.by_strips);
      const std::int64_t start = place.quotient * image_.height * row_size;
      const int top = static_cast<int>(band.remainder) * kRows, radius = image_.radius;
      const int left = static_cast<int>(place.remainder) * image_.strip_width;
      const Range strip{left, least(left + image_.strip_width, image_.width)};
      const Range real{greatest(left - radius, 0), least(strip.end + radius, image_.width)};
      for (int row = 0; row < std::ssize(source_rows_); ++row) {
        source_rows_[row] = source + start + mirror(top - radius + row, image_.height) * row_size;
      }
      const int origin = has_many_channels() ? real.begin : left - radius;
      filter_down(real, &buffer_[std::int64_t{real.begin - origin} * image_.channels]);
      const int rows = least(kRows, image_.height - top);
      if (has_many_channels()) {
        filter_pixels(strip, real, target + start + top * row_size, rows);
      } else {
        fill_margins(strip, real);
        filter_across(strip, target + start + top * row_size, rows);
      }
    }
  }

 private:
  bool has_many_channels() const { return image_.channels >= kLanes<Real>; }

  HWY_INLINE void filter_down(Range real, Real* to) const {
    const T* const* centre = &source_rows_[image_.radius];
    const Real* weights = weights_.data();
    const int radius = image_.radius, begin = real.begin * image_.channels;
    const std::int64_t pitch = pitch_;
    const auto filter = [=](int x, int count) __attribute__((always_inline)) {
      const Rows<Real> sums = filter_along(centre, x, count, weights, radius);
      for (int row = 0; row < kRows; ++row) store(sums[row], to + row * pitch + (x - begin));
    };
    for_each_vector<kLanes<Real>>(begin, real.end * image_.channels, filter);
  }

  HWY_INLINE void fill_margins(Range strip, Range real) {
    const int origin = strip.begin - margin_, channels = image_.channels;
    const auto reflect = [&](int x) {
      const Real* from = &buffer_[(mirror(x, image_.width) - origin) * channels];
      Real* to = &buffer_[(x - origin) * channels];
      for (int channel = 0; channel < channels; ++channel) {
        for (int row = 0; row < kRows; ++row)
          to[row * pitch_ + channel] = from[row * pitch_ + channel];
      }
    };
    for (int x = origin; x < real.begin; ++x) reflect(x);
    for (int x = real.end; x < strip.end + margin_; ++x) reflect(x);
  }

  HWY_INLINE void filter_across(Range strip, T* to, int rows) const {
    const Real* weights = weights_.data();
    const int radius = image_.radius;
    const std::int64_t step = image_.channels, pitch = pitch_, row_size = image_.width * step;
    const Real* first = &buffer_[radius * step];
    to += strip.begin * step;
    const auto filter = [=](int x, int count) __attribute__((always_inline)) {
      Rows<Real> sums;
      for (int row = 0; row < kRows; ++row)
        sums[row] = load(first + x + row * pitch) * splat(weights[0]);
      const Real *before = first + x, *after = before;
      for (int tap = 1; tap <= radius; ++tap) {
        before -= step;
        after += step;
        for (int row = 0; row < kRows; ++row) {
          const Vector<Real> pair = load(before + row * pitch) + load(after + row * pitch);
          sums[row] = fused(splat(weights[tap]), pair, sums[row]);
        }
      }
      for (int row = 0; row < kRows; ++row) {
        if (row < rows) store_real(sums[row], to + row * row_size + x, count);
      }
    };
    for_each_vector<kLanes<Real>>(0, (strip.end - strip.begin) * image_.channels, filter);
  }

  // A pixel's last vector overlaps the one before it.
  HWY_INLINE void filter_pixels(Range strip, Range real, T* to, int rows) {
    const int radius = image_.radius, channels = image_.channels;
    for (int at = 0; at < std::ssize(pixels_); ++at) {
      const int x =
          mirror(least(strip.begin + at, strip.end - 1 + 2 * radius) - radius, image_.width);
      pixels_[at] = &buffer_[std::int64_t{x - real.begin} * channels];
    }
    for (int row = 0; row < rows; ++row, to += image_.width * channels) {
      for (int x = strip.begin; x < strip.end; x += kRows) {
        for (int done = 0; done < channels; done += kLanes<Real>) {
          const int channel = least(done, channels - kLanes<Real>);
          const Rows<Real> sums =
              filter_along(&pixels_[x - strip.begin + radius], row * pitch_ + channel, kLanes<Real>,
                           weights_.data(), radius);
          for (int i = 0; i < kRows; ++i) {
            if (x + i < strip.end) store_real(sums[i], to + ((x + i) * channels + channel));
          }
        }
      }
    }
  }

  Geometry image_;
  std::vector<Real> weights_;
  int margin_;  // The mirrored pixels that a line holds at either side.
  std::int64_t pitch_;
  std::vector<const T*> source_rows_;
  std::vector<const Real*> pixels_;
  AlignedVector<Real> buffer_;
};

template <class Real>
void blur_small_planes(const View& source, const View& target, std::span<const double> weights) {
  const Geometry geometry(source, kLanes<Real>, weights);
  filter_small_planes<Real>(source, target, [&] {
    return [&, filter = StripFilter<Real>(geometry, weights)](const Real* from, Real* to) mutable {
      filter.run(from, to, 0, geometry.tasks_in_image());
    };
  });
}

struct Blur final : BlurKernels {
  void blur(Launch& /*launch*/, const View& source, const View& target,
            std::span<const double> weights) const override {
    const Geometry geometry(source, blurred_channels(source), weights);
    const std::int64_t tasks = source.shape[0] * geometry.tasks_in_image();
    visit_pixel(source.dtype, [&]<class T>() {
      if (has_small_planes<RealFor<T>>(source, target, geometry.channels)) {
        return blur_small_planes<RealFor<T>>(source, target, weights);
      }
      parallel_for(
          tasks, source.size() / tasks * (std::ssize(weights) + 8), [&](auto begin, auto end) {
            StripFilter<T>(geometry, weights).run(source.data<T>(), target.data<T>(), begin, end);
          });
    });
  }
};

}  // namespace

const BlurKernels& blur_kernels() { return instance<Blur>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
