// Means and their gradients are folded in lines. Long windows are added up in runs instead.
#define HWY_TARGET_INCLUDE "backend/cpu/average.cpp"
#include <hwy/foreach_target.h>

#include <numeric>
#include <span>

#include "backend/average.hpp"
#include "backend/cpu/pool_lines-inl.hpp"
#include "backend/cpu/pool_runs-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

template <class T>
double add_runs(const View& images, std::int64_t plane_start, PixelRuns runs) {
  using Real = RealFor<T>;
  const T* end = images.data<T>() + images.size();
  const std::int64_t ahead = runs.ahead(sizeof(T));
  Vector<Real> sum = splat<Real>(0);
  for (int run = 0; run < runs.count; ++run) {
    const T* from = images.data<T>() + plane_start + (runs.start + run * runs.pitch);
    for_each_vector<kLanes<Real>>(
        0, runs.length, [&](int x, int count) __attribute__((always_inline)) {
          fetch_ahead(from + x, ahead);
          if (count == kLanes<Real>) {
            sum += load_real(from + x);
          } else {
            sum +=
                hn::IfThenElseZero(hn::FirstN(Tag<Real>(), count),
                                   load_real(from + x, lanes_before<kLanes<Real>>(end, from + x)));
          }
        });
  }
  return hn::GetLane(hn::SumOfLanes(Tag<Real>(), sum));
}

template <class T>
void write_mean(const View& means, std::int64_t window, double mean) {
  store_real(splat(static_cast<RealFor<T>>(mean)), means.data<T>() + window, 1);
}

void average_in_runs(decltype(add_runs<float>)* add, decltype(write_mean<float>)* write,
                     const View& images, const View& means, const Tiling& tiling,
                     const Tiling& counted) {
  const Divider by_windows = divider_of(window_count(tiling));
  const Divider by_columns = divider_of(tiling.columns.count);
  pool_in_runs<double>(
      images.shape[0], tiling,
      [&](std::int64_t plane, PixelRuns runs) {
        return add(images, plane * plane_size(tiling), runs);
      },
      [&](std::int64_t window, std::span<const double> parts) {
        const Division place = divide(divide(window, by_windows).remainder, by_columns);
        const int taps = real_tap_count(counted.rows, static_cast<int>(place.quotient)) *
                         real_tap_count(counted.columns, static_cast<int>(place.remainder));
        write(means, window, std::accumulate(parts.begin(), parts.end(), 0.0) / taps);
      });
}

struct Average final : AverageKernels {
  void average_pool(Launch& /*launch*/, const View& images, const View& means, const Tiling& tiling,
                    const Tiling& counted) const override {
    visit_pixel(images.dtype, [&]<class T>() {
      if (has_long_windows(tiling)) {
        return average_in_runs(add_runs<T>, write_mean<T>, images, means, tiling, counted);
      }
      fold_in_lines(line_work<T, Folding::means>(tiling, counted), images, means);
    });
  }

  void average_pool_backward(Launch& /*launch*/, const View& grads, const View& images,
                             const Tiling& tiling, const Tiling& counted) const override {
    visit_dtype<kReal>(grads.dtype, [&]<class T>() {
      fold_in_lines(line_work<T, Folding::shares>(tiling, counted), grads, images);
    });
  }
};

}  // namespace

const AverageKernels& average_kernels() { return instance<Average>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
