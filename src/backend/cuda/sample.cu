// A block takes a tile of points. backend/portable/sample_forward.h has what each thread does.
#include "backend/common/sample_forward.hpp"
#include "backend/cuda/footprint.cuh"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/runtime.cuh"

namespace tercet::impl::cuda {
namespace {

// Left to itself, the compiler spends registers that are better spent on more threads.
template <class T, int kTaps>
constexpr int resident_tiles() {
  if (sizeof(T) == 8) return 2;
#if __CUDA_ARCH__ >= 800
  if (kTaps < 4) return 5;
#endif
  return 4;
}

template <class T, int kTaps, bool kIsGrid, bool kIsInterleaved>
__global__ void __launch_bounds__(kTileThreads, resident_tiles<T, kTaps>())
    sample_points(const T* __restrict__ images, const char* __restrict__ maps,
                  T* __restrict__ samples, Sampling sampling, SamplePlan plan) {
  if constexpr (kIsGrid) sampling.map = kGridMap;
  Sampler<T, kTaps>::sample_tile(images, maps, samples, sampling, plan, kIsInterleaved, blockIdx.x,
                                 threadIdx.x);
}

template <bool kIsInterleaved>
void start_sampling(Launch& launch, const View& images, const View& maps, const View& samples,
                    const Sampling& sampling, const SamplePlan& whole) {
  const auto start = [&]<class T, int kTaps>() {
    // The common cases are worth a second kernel without the other maps' branches.
    constexpr bool kIsCommon =
        kTaps == 2 ? sizeof(T) < 8 : kTaps == 4 && sizeof(T) == 4 && !kIsInterleaved;
    const auto kernel = sampling.map == kGridMap
                            ? sample_points<T, kTaps, kIsCommon, kIsInterleaved>
                            : sample_points<T, kTaps, false, kIsInterleaved>;
    for_each_launch(whole, maps, [&](const SamplePlan& plan, std::int64_t blocks) {
      run(launch, {blocks, kTileThreads}, kernel, images.data<T>(), maps.data<char>(),
          samples.data<T>(), sampling, plan);
    });
  };
  visit_pixel(images.dtype, [&]<class T>() { visit_taps<T>(sampling, start); });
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
    start_sampling<false>(launch, images, maps, samples, sampling,
                          plan_for_planes(images, sampling));
  }

  void sample_pixels(Launch& launch, const View& images, const View& maps, const View& samples,
                     const Sampling& sampling) const override {
    start_sampling<true>(launch, images, maps, samples, sampling,
                         plan_for_pixels(images, sampling));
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
