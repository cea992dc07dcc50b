// Both passes run on four rows at a time, through a buffer that stays in the cache. Going down, the
// four rows share their loads; going across, they hide each other's latency.
#define HWY_TARGET_INCLUDE "backend/cpu/blur.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "backend/blur.hpp"
#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/simd-inl.hpp"
#include "backend/portable/blur.h"
#include "backend/portable/window.h"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

constexpr int kRows = 4;

// Narrow enough that the rows under the kernel stay in the second-level cache.
constexpr int kStripWidth = 2048;

template <class T>
class StripFilter {
 public:
  using Real = RealFor<T>;

  StripFilter(std::span<const double> weights, int height, int width)
      : weights_(weights.begin(), weights.end()),
        radius_(static_cast<int>(weights.size()) - 1),
        height_(height),
        width_(width),
        pitch_(std::min(width, kStripWidth) + 2 * radius_ + kLanes<Real>),
        source_rows_(kRows + 2 * radius_),
        buffer_(kRows * pitch_) {}

  void filter(const T* source, T* target, int top, Range strip) {
    for (int row = 0; row < std::ssize(source_rows_); ++row) {
      source_rows_[row] = source + mirror(top - radius_ + row, height_) * width_;
    }
    const int origin = strip.begin - radius_;
    const Range real{std::max(origin, 0), std::min(strip.end + radius_, width_)};
    for_each_vector<kLanes<Real>>(real.begin, real.end, [&](int x, int count) {
      filter_down(x, count, &buffer_[x - origin]);
    });
    for (int row = 0; row < kRows; ++row) {
      Real* line = &buffer_[row * pitch_];
      const auto reflect = [&](int x) { line[x - origin] = line[mirror(x, width_) - origin]; };
      for (int x = origin; x < real.begin; ++x) reflect(x);
      for (int x = real.end; x < strip.end + radius_; ++x) reflect(x);
    }
    const int rows = std::min(kRows, height_ - top);
    for_each_vector<kLanes<Real>>(strip.begin, strip.end, [&](int x, int count) {
      filter_across(&buffer_[x - origin], target + top * width_ + x, rows, count);
    });
  }

 private:
  using Rows = std::array<Vector<Real>, kRows>;

  HWY_INLINE void filter_down(int x, int count, Real* to) const {
    const T* const* centre = &source_rows_[radius_];
    Rows above, below, sums;
    for (int row = 0; row < kRows; ++row) {
      above[row] = below[row] = load_real(centre[row] + x, count);
      sums[row] = above[row] * splat(weights_[0]);
    }
#pragma GCC unroll 4
    for (int tap = 1; tap <= radius_; ++tap) {
      above = {load_real(centre[-tap] + x, count), above[0], above[1], above[2]};
      below = {below[1], below[2], below[3], load_real(centre[kRows - 1 + tap] + x, count)};
      for (int row = 0; row < kRows; ++row) {
        sums[row] = fused(splat(weights_[tap]), above[row] + below[row], sums[row]);
      }
    }
    for (int row = 0; row < kRows; ++row) store(sums[row], to + row * pitch_);
  }

  HWY_INLINE void filter_across(const Real* centre, T* to, int rows, int count) const {
    Rows sums;
    for (int row = 0; row < kRows; ++row)
      sums[row] = load(centre + row * pitch_) * splat(weights_[0]);
    for (int tap = 1; tap <= radius_; ++tap) {
      for (int row = 0; row < kRows; ++row) {
        const Real* line = centre + row * pitch_;
        sums[row] = fused(splat(weights_[tap]), load(line - tap) + load(line + tap), sums[row]);
      }
    }
    for (int row = 0; row < kRows; ++row) {
      if (row < rows) store_real(sums[row], to + row * width_, count);
    }
  }

  std::vector<Real> weights_;
  int radius_, height_, width_;
  std::int64_t pitch_;
  std::vector<const T*> source_rows_;
  std::vector<Real> buffer_;
};

template <class T>
void blur_planes(const View& source, const View& target, std::span<const double> weights) {
  const auto height = static_cast<int>(source.shape[1]), width = static_cast<int>(source.shape[2]);
  const std::int64_t strips = divide_up(width, kStripWidth), bands = divide_up(height, kRows);
  const std::int64_t tasks = source.shape[0] * strips * bands;
  parallel_for(tasks, source.size() / tasks * (std::ssize(weights) + 8), [&](auto begin, auto end) {
    StripFilter<T> filter(weights, height, width);
    for (std::int64_t task = begin; task < end; ++task) {
      const std::int64_t start = task / bands / strips * height * width;
      const int left = static_cast<int>(task / bands % strips) * kStripWidth;
      filter.filter(source.data<T>() + start, target.data<T>() + start,
                    static_cast<int>(task % bands) * kRows,
                    {left, std::min(left + kStripWidth, width)});
    }
  });
}

struct Blur final : BlurKernels {
  void blur(Launch& /*launch*/, const View& source, const View& target,
            std::span<const double> weights) const override {
    visit_pixel(source.dtype, [&]<class T>() { blur_planes<T>(source, target, weights); });
  }
};

}  // namespace

const BlurKernels& blur_kernels() { return instance<Blur>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
