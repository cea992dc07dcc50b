// backend/common/sample.hpp has the order of these passes, and the portable sample_slope.h,
// sample_chain.h, sample_gather.h and sample_crowd.h what each thread does in them.
#include "backend/common/sample.hpp"
#include "backend/cuda/footprint.cuh"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/sample_backward.hpp"

namespace tercet::impl::cuda {
namespace {

// Homographies have no gradients, so these kernels are compiled without them. NVIDIA's OpenCL would
// put such a copy on the stack, at twice the time.
__device__ __forceinline__ Sampling never_projective(Sampling sampling) {
  sampling.map = sampling.map == kGridMap ? kGridMap : kAffineMap;
  return sampling;
}

template <class T, int kTaps, class Real = RealFor<T>>
__global__ void __launch_bounds__(kTileThreads, kResidentTiles<T, kTaps>)
    derive_kernel(const T* __restrict__ grad, const T* __restrict__ images,
                  const Real* __restrict__ maps, Real* __restrict__ grad_grid, Sampling sampling,
                  TilePlan tiles) {
  for (std::int64_t tile = blockIdx.x; tile < tiles.count; tile += gridDim.x) {
    Sampler<T, kTaps>::derive_tile(grad, images, maps, grad_grid, never_projective(sampling), tiles,
                                   tile, threadIdx.x);
  }
}

template <class Real, int kTaps>
__global__ void __launch_bounds__(kThreads)
    link_kernel(const Real* __restrict__ maps, int* chains, Sampling sampling, ChainPlan plan,
                LinkPass pass) {
  for (std::int64_t index = thread_number(); index < pass.threads; index += thread_total()) {
    Sampler<Real, kTaps>::link_points(maps, chains, never_projective(sampling), plan, pass, index);
  }
}

// Gathering gains from one more tile. Up to Turing, four is the most.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
constexpr int kFurtherTiles = 1;
#else
constexpr int kFurtherTiles = 0;
#endif

template <class T, int kTaps, class Real = RealFor<T>>
__global__ void __launch_bounds__(kTileThreads, kResidentTiles<T, kTaps> + kFurtherTiles)
    gather_kernel(const T* __restrict__ grad, const Real* __restrict__ maps, int* chains,
                  const std::uint32_t* __restrict__ tallies, T* __restrict__ grad_images,
                  Sampling sampling, ChainPlan plan, PixelPlan tiles, bool is_repeat) {
  using Threads = Sampler<T, kTaps>;
  __shared__ typename Threads::Stage stage;
  if (!needs_gathering(*chains, is_repeat)) return;
  const int thread = threadIdx.x;
  for (std::int64_t series = blockIdx.x; series < tiles.count; series += gridDim.x) {
    const int length = tiles_in_series(tiles, series);
    if (thread < length) {
      Threads::place_tile(stage.tiles + thread, grad, maps, chains, grad_images, sampling, plan,
                          tiles, series * tiles.series_length + thread);
    }
    __syncthreads();
    Threads::stage_heads(&stage, length, sampling, thread);
#pragma unroll 1
    for (int turn = 0; turn < length; ++turn) {
      Threads::stage_cell(&stage, turn, tallies, never_projective(sampling), plan, thread);
      __syncthreads();
      Threads::collect_pixel(&stage, turn, sampling, thread);
      __syncthreads();
    }
  }
}

// Also clears the tallies.
template <int kTaps>
__global__ void __launch_bounds__(kTileThreads)
    number_kernel(int* chains, std::uint32_t* tallies, std::int64_t words, Sampling sampling,
                  ChainPlan plan) {
  if (*chains == 0) return;
  for (std::int64_t word = thread_number(); word < words; word += thread_total()) tallies[word] = 0;
  for (std::int64_t cell = thread_number(); cell < plan.cells; cell += thread_total()) {
    Sampler<float, kTaps>::number_cell(chains, sampling, plan, cell);
  }
}

template <class T, int kTaps>
__global__ void __launch_bounds__(kTileThreads)
    tally_kernel(const T* __restrict__ grad, const RealFor<T>* __restrict__ maps, int* chains,
                 std::uint32_t* tallies, Sampling sampling, ChainPlan plan, bool is_adding) {
  if (*chains == 0) return;
  for (std::int64_t index = thread_number(); index < plan.run_threads; index += thread_total()) {
    Sampler<T, kTaps>::tally_run(grad, maps, chains, tallies, never_projective(sampling), plan,
                                 is_adding, index);
  }
}

template <class Real>
__global__ void __launch_bounds__(kThreads)
    strip_kernel(const Real* __restrict__ grad, Real* __restrict__ parts, StripPlan plan) {
  for (std::int64_t strip = thread_number(); strip < plan.count; strip += thread_total()) {
    sum_strip(grad, parts, plan, strip);
  }
}

template <class T, int kTaps>
struct Passes {
  using Real = RealFor<T>;

  void derive_points(const BackwardWork& work, const TilePlan& tiles) const {
    if constexpr (kTaps > 1) {
      run(launch, {tiles.count, kTileThreads}, derive_kernel<T, kTaps>, work.grad.data<T>(),
          work.images.data<T>(), work.maps.data<Real>(), work.grad_grid.data<Real>(), work.sampling,
          tiles);
    }
  }

  void link_points(const BackwardWork& work, const LinkPass& pass) const {
    run(launch, grid_for(pass.threads), link_kernel<Real, kTaps>, work.maps.data<Real>(),
        work.chains.data<int>(), work.sampling, work.plan, pass);
  }

  void gather_pixels(std::int64_t blocks, const BackwardWork& work, const PixelPlan& tiles,
                     bool is_repeat) const {
    run(launch, {blocks, kTileThreads}, gather_kernel<T, kTaps>, work.grad.data<T>(),
        work.maps.data<Real>(), work.chains.data<int>(), work.tallies.data<std::uint32_t>(),
        work.grad_images.data<T>(), work.sampling, work.plan, tiles, is_repeat);
  }

  void number_cells(std::int64_t blocks, const BackwardWork& work) const {
    run(launch, {blocks, kTileThreads}, number_kernel<kTaps>, work.chains.data<int>(),
        work.tallies.data<std::uint32_t>(), work.tallies.size(), work.sampling, work.plan);
  }

  void tally_runs(std::int64_t blocks, const BackwardWork& work, bool is_adding) const {
    run(launch, {blocks, kTileThreads}, tally_kernel<T, kTaps>, work.grad.data<T>(),
        work.maps.data<Real>(), work.chains.data<int>(), work.tallies.data<std::uint32_t>(),
        work.sampling, work.plan, is_adding);
  }

  const Launch& launch;
};

struct SampleBackward final : SampleBackwardKernels {
  void sample_backward(Launch& launch, const SampleGradients& views,
                       const Sampling& sampling) const override {
    const auto start = [&]<class T, int kTaps>() {
      run_backward(launch, views, sampling, Passes<T, kTaps>{launch});
    };
    visit_dtype<kReal>(views.grad.dtype, [&]<class T>() { visit_taps<T>(sampling, start); });
  }

  void sum_strips(Launch& launch, const View& grad, const View& parts,
                  const StripPlan& plan) const override {
    visit_dtype<kReal>(grad.dtype, [&]<class T>() {
      using Real = RealFor<T>;
      run(launch, grid_for(plan.count), strip_kernel<Real>, grad.data<Real>(), parts.data<Real>(),
          plan);
    });
  }
};

}  // namespace

const SampleBackwardKernels& sample_backward_kernels() { return instance<SampleBackward>(); }

}  // namespace tercet::impl::cuda
