// Many channels are sampled with channels in the lanes, and few with points in them.
#define HWY_TARGET_INCLUDE "backend/cpu/sample.cpp"
#include <hwy/foreach_target.h>

#include <vector>

#include "backend/cpu/kernels-inl.hpp"
#include "backend/cpu/sample_channels-inl.hpp"
#include "backend/cpu/sample_points-inl.hpp"
#include "backend/sample.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

// Lanes alternate between x and y, so a row is one multiply-add of the columns' coordinates.
template <class Real>
void fill_affine_grid(const View& theta, const View& grid, int align_corners) {
  const std::int64_t height = grid.shape[1];
  const auto width = static_cast<int>(grid.shape[2]);
  std::vector<Real> columns(2 * static_cast<std::size_t>(width));
  for (int i = 0; i < 2 * width; ++i) {
    columns[i] = grid_coordinate(static_cast<Real>(i >> 1), width, align_corners);
  }
  parallel_for(grid.shape[0] * height, width * 2 * sizeof(Real), [&](auto begin, auto end) {
    for (std::int64_t row = begin; row < end; ++row) {
      const Real* matrix = theta.data<Real>() + row / height * 6;
      const auto column = [matrix](int at) {
        return hn::OddEven(splat(matrix[3 + at]), splat(matrix[at]));
      };
      const Real y =
          grid_coordinate(static_cast<Real>(row % height), static_cast<int>(height), align_corners);
      const Vector<Real> slope = column(0), start = fused(column(1), splat(y), column(2));
      Real* to = grid.data<Real>() + row * width * 2;
      for_each_vector<kLanes<Real>>(0, 2 * width, [&](int at, int count) {
        store_real(fused(slope, load_real(&columns[at], count), start), to + at, count);
      });
    }
  });
}

template <class Real>
void invert_matrices(const View& matrices, const View& inverses) {
  for (std::int64_t at = 0; at < matrices.size(); at += 9) {
    invert_homography(matrices.data<Real>() + at, inverses.data<Real>() + at);
  }
}

struct Sample final : SampleKernels {
  void sample(Launch& launch, const View& images, const View& maps, const View& samples,
              const Sampling& sampling) const override {
    const auto start = [&]<class T, int kTaps>() {
      using Real = RealFor<T>;
      if (const int threads = staging_threads<Real>(images, sampling); threads > 0) {
        return sample_staged<Real>({stage_planes<T>, sample_square<Real, kTaps>, store_square<T>},
                                   threads, launch, images, maps, samples, sampling);
      }
      sample_points<Real>(sample_point_run<T, kTaps, 1>, /*is_interleaved=*/false, images, maps,
                          samples, sampling);
    };
    visit_pixel(images.dtype, [&]<class T>() { visit_taps<T>(sampling, start); });
  }

  void sample_pixels(Launch& /*launch*/, const View& images, const View& maps, const View& samples,
                     const Sampling& sampling) const override {
    const auto start = [&]<class T, int kTaps>() {
      using Real = RealFor<T>;
      if (sampling.channels > kFewChannels) {
        return sample_channels<Real>(sample_pixel_run<T, kTaps>, images, maps, samples, sampling);
      }
      sample_points<Real>(sample_point_run<T, kTaps, kFewChannels>, /*is_interleaved=*/true, images,
                          maps, samples, sampling);
    };
    visit_pixel(images.dtype, [&]<class T>() { visit_taps<T>(sampling, start); });
  }

  void affine_grid(Launch& /*launch*/, const View& theta, const View& grid,
                   const StripPlan& plan) const override {
    visit_dtype<kReal>(grid.dtype, [&]<class T>() {
      fill_affine_grid<RealFor<T>>(theta, grid, plan.align_corners);
    });
  }

  void invert_homographies(Launch& /*launch*/, const View& matrices,
                           const View& inverses) const override {
    visit_dtype<kReal>(matrices.dtype,
                       [&]<class T>() { invert_matrices<RealFor<T>>(matrices, inverses); });
  }
};

}  // namespace

const SampleKernels& sample_kernels() { return instance<Sample>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
