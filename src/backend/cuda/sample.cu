// A block takes a tile of points. backend/portable/sample_forward.h has what each thread does.
#include "backend/cuda/footprint.cuh"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/sample.hpp"

namespace tercet::impl::cuda {
namespace {

template <class T, int kTaps, bool kIsGrid>
__global__ void __launch_bounds__(kTileThreads, kResidentTiles<T, kTaps>)
    sample_points(const T* __restrict__ images, const RealFor<T>* __restrict__ maps,
                  T* __restrict__ samples, Sampling sampling, TilePlan plan) {
  if constexpr (kIsGrid) sampling.map = kGridMap;
  for (std::int64_t tile = blockIdx.x; tile < plan.count; tile += gridDim.x) {
    Sampler<T, kTaps>::sample_tile(images, maps, samples, sampling, plan, tile, threadIdx.x);
  }
}

template <class Real>
__global__ void __launch_bounds__(kThreads)
    fill_strips(const Real* __restrict__ theta, Real* __restrict__ grid, StripPlan plan) {
  for (std::int64_t strip = thread_number(); strip < plan.count; strip += thread_total()) {
    Sampler<Real, 2>::fill_strip(theta, grid, plan, strip);
  }
}

template <class Real>
__global__ void __launch_bounds__(kThreads)
    invert_matrices(const Real* matrices, Real* inverses, std::int64_t count) {
  for (std::int64_t at = thread_number(); at < count; at += thread_total()) {
    invert_homography(matrices + 9 * at, inverses + 9 * at);
  }
}

struct Sample final : SampleKernels {
  void sample(Launch& launch, const View& images, const View& maps, const View& samples,
              const Sampling& sampling) const override {
    const TilePlan plan = plan_samples(images.shape[0], sampling);
    const auto start = [&]<class T, int kTaps>() {
      const auto kernel = sampling.map == kGridMap ? sample_points<T, kTaps, kHasGridKernel<kTaps>>
                                                   : sample_points<T, kTaps, false>;
      run(launch, {plan.count, kTileThreads}, kernel, images.data<T>(), maps.data<RealFor<T>>(),
          samples.data<T>(), sampling, plan);
    };
    visit_pixel(images.dtype, [&]<class T>() { visit_taps<T>(sampling, start); });
  }

  void affine_grid(Launch& launch, const View& theta, const View& grid,
                   const StripPlan& plan) const override {
    visit_dtype<kReal>(grid.dtype, [&]<class T>() {
      using Real = RealFor<T>;
      run(launch, grid_for(plan.count), fill_strips<Real>, theta.data<Real>(), grid.data<Real>(),
          plan);
    });
  }

  void invert_homographies(Launch& launch, const View& matrices,
                           const View& inverses) const override {
    const std::int64_t count = matrices.size() / 9;
    visit_dtype<kReal>(matrices.dtype, [&]<class T>() {
      using Real = RealFor<T>;
      run(launch, grid_for(count), invert_matrices<Real>, matrices.data<Real>(),
          inverses.data<Real>(), count);
    });
  }
};

}  // namespace

const SampleKernels& sample_kernels() { return instance<Sample>(); }

}  // namespace tercet::impl::cuda
