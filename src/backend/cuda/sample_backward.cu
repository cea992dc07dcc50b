// backend/portable/sample_backward.h says how the work is laid out, and
// backend/common/sample_backward.hpp has the order of these passes.
#include "backend/common/sample_backward.hpp"
#include "backend/cuda/element.cuh"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/overlap.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/portable/group_prelude.h"

#define TERCET_THREAD_FUNCTION static __device__ __forceinline__
#define TERCET_KNOWN_GLOBAL(pointer) known_global(pointer)
#define TERCET_SYNC_GLOBAL() __syncthreads()
#define TERCET_SYNC_IF(condition) \
  if (condition) __syncthreads()

namespace tercet::impl::cuda {
namespace {

constexpr int kGroup = kBackwardGroup;

// A pointer that has been through shared memory could point anywhere.
template <class T>
__device__ __forceinline__ T* known_global(T* pointer) {
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

template <class T, int kTaps>
struct Adjoint {
  using Real = RealFor<T>;

  TERCET_THREAD_FUNCTION T narrow(Real value) { return cuda::narrow<T>(value); }
  TERCET_THREAD_FUNCTION int atomic_max(int* word, int value) { return atomicMax(word, value); }

#include "backend/portable/sample_backward_group.h"
};

// Left to itself, the compiler spends registers that are better spent on more threads.
template <class T, int kTaps>
constexpr int kResidentSurveys = sizeof(T) < 8 && kTaps < 4 ? 8 : 5;
template <class T, int kTaps>
constexpr int kResidentGathers = sizeof(T) < 8 && kTaps < 4 ? 8 : 6;

// Homographies have no gradients, so these kernels are compiled without them. NVIDIA's OpenCL would
// put such a copy on the stack, at twice the time.
__device__ __forceinline__ Sampling never_projective(Sampling sampling) {
  sampling.map = sampling.map == kGridMap ? kGridMap : kAffineMap;
  return sampling;
}

template <class T, int kTaps, class Real = RealFor<T>>
__global__ void __launch_bounds__(kGroup, kResidentSurveys<T, kTaps>)
    survey_kernel(const T* __restrict__ grad, const T* __restrict__ images,
                  const Real* __restrict__ maps, Real* __restrict__ grad_grid, int* ledger,
                  Sampling sampling, BackwardPlan plan) {
  __shared__ typename Adjoint<T, kTaps>::Survey survey;
  for (std::int64_t patch = blockIdx.x; patch < plan.patches; patch += gridDim.x) {
    if (threadIdx.x == 0) {
      Adjoint<T, kTaps>::place_patch(&survey.patch, grad, images, maps, grad_grid,
                                     ledger_in(ledger, plan), sampling, plan, patch);
    }
    Adjoint<T, kTaps>::survey_patch(&survey, never_projective(sampling), plan, grad_grid != nullptr,
                                    ledger != nullptr);
  }
}

template <class T, int kTaps, class Real = RealFor<T>>
__global__ void __launch_bounds__(kGroup, kResidentGathers<T, kTaps>)
    gather_kernel(const T* grad, const Real* maps, int* ledger, int* lists, Real* parts,
                  T* __restrict__ grad_images, Sampling sampling, BackwardPlan plan, bool is_late) {
  __shared__ typename Adjoint<T, kTaps>::Stage stage;
  wait_for_earlier_kernels();
  const std::int64_t count = (is_late ? ledger[kSliceCount] : plan.tiles) * plan.by_series.divisor;
  for (std::int64_t series = blockIdx.x; series < count; series += gridDim.x) {
    if (threadIdx.x == 0) {
      Adjoint<T, kTaps>::place_job(&stage.job, grad, maps, ledger_in(ledger, plan),
                                   lists_in(lists, plan), parts, grad_images, sampling, plan,
                                   is_late, series);
    }
    Adjoint<T, kTaps>::gather_job(&stage, never_projective(sampling), plan);
  }
}

// The second time, this also cuts the slices.
template <class Real, int kTaps>
__global__ void __launch_bounds__(kGroup)
    sort_kernel(const Real* maps, int* ledger, int* lists, Sampling sampling, BackwardPlan plan,
                bool is_counting) {
  using Threads = Adjoint<Real, kTaps>;
  __shared__ int bins[kGroup];
  wait_for_earlier_kernels();
  if (ledger[kIsAnyPutOff] == 0) return;
  for (std::int64_t tile = thread_number(); !is_counting && tile < plan.tiles;
       tile += thread_total()) {
    Threads::cut_slices(ledger_in(ledger, plan), lists_in(lists, plan), sampling, plan, tile);
  }
  for (std::int64_t block = blockIdx.x; block < plan.blocks; block += gridDim.x) {
    Threads::sort_block(bins, maps, ledger_in(ledger, plan), lists_in(lists, plan),
                        never_projective(sampling), plan, is_counting, block);
  }
}

__global__ void __launch_bounds__(kGroup) bin_kernel(int* ledger, int* lists, BackwardPlan plan) {
  wait_for_earlier_kernels();
  for (std::int64_t tile = thread_number(); tile < plan.tiles; tile += thread_total()) {
    Adjoint<float, 1>::place_bin(ledger_in(ledger, plan), lists_in(lists, plan), plan, tile);
  }
}

template <class T>
__global__ void __launch_bounds__(kGroup)
    part_kernel(const int* ledger, int* lists, const RealFor<T>* parts, T* __restrict__ grad_images,
                Sampling sampling, BackwardPlan plan) {
  wait_for_earlier_kernels();
  if (ledger[kPartCount] == 0) return;
  const std::int64_t count = std::int64_t{ledger[kSliceCount]} * sampling.channels * kTilePixels;
  for (std::int64_t index = thread_number(); index < count; index += thread_total()) {
    Adjoint<T, 1>::add_parts(lists_in(lists, plan), parts, grad_images, sampling, plan, index);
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

  void survey_patches(std::int64_t blocks, const BackwardWork& work) const {
    run(launch, {blocks, kGroup}, survey_kernel<T, kTaps>, work.grad.data<T>(),
        work.images.data<T>(), work.maps.data<Real>(), work.grad_grid.data<Real>(),
        work.ledger.data<int>(), work.sampling, work.plan);
  }

  void gather_tiles(std::int64_t blocks, const BackwardWork& work, bool is_late) const {
    const auto start = [&](auto... arguments) {
      // Slices may occupy only the first few blocks, which an early start packs onto few
      // processors.
      is_late ? run(launch, {blocks, kGroup}, arguments...)
              : run_overlapped(launch, {blocks, kGroup}, arguments...);
    };
    start(gather_kernel<T, kTaps>, work.grad.data<T>(), work.maps.data<Real>(),
          work.ledger.data<int>(), work.lists.data<int>(), work.parts.data<Real>(),
          work.grad_images.data<T>(), work.sampling, work.plan, is_late);
  }

  void sort_blocks(std::int64_t blocks, const BackwardWork& work, bool is_counting) const {
    run_overlapped(launch, {blocks, kGroup}, sort_kernel<Real, kTaps>, work.maps.data<Real>(),
                   work.ledger.data<int>(), work.lists.data<int>(), work.sampling, work.plan,
                   is_counting);
  }

  void place_bins(std::int64_t blocks, const BackwardWork& work) const {
    run_overlapped(launch, {blocks, kGroup}, bin_kernel, work.ledger.data<int>(),
                   work.lists.data<int>(), work.plan);
  }

  void add_slices(std::int64_t blocks, const BackwardWork& work) const {
    run_overlapped(launch, {blocks, kGroup}, part_kernel<T>, work.ledger.data<int>(),
                   work.lists.data<int>(), work.parts.data<Real>(), work.grad_images.data<T>(),
                   work.sampling, work.plan);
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
