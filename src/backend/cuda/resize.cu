// Each kernel is one launch that makes its own weights. backend/portable/resize_group.h and its
// neighbours say how their work is laid out.
#include "backend/common/resize.hpp"
#include "backend/cuda/element.cuh"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/overlap.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/portable/resize_group.h"
#include "backend/portable/resize_pick_group.h"
#include "backend/portable/resize_sum_group.h"

namespace tercet::impl::cuda {
namespace {

template <class From, class To>
__global__ void __launch_bounds__(kThreads, sizeof(To) > 4 ? 2 : 4)
    resize_tiles(const From* __restrict__ source, To* __restrict__ target,
                 const __grid_constant__ ResizeTilePlan plan) {
  using Group = ResizeGroup<From, To, kThreads>;
  __shared__ typename Group::Shared shared;
  for (std::int64_t tile = blockIdx.x; tile < plan.tiles; tile += gridDim.x) {
    Group::resize_tile(source, target, plan, tile, &shared);
  }
}

template <class Word>
__global__ void __launch_bounds__(kThreads)
    pick_tiles(const Word* __restrict__ source, Word* __restrict__ target, ResizePickPlan plan) {
  __shared__ std::int64_t row_starts[kPickedLines];
  for (std::int64_t tile = blockIdx.x; tile < plan.tiles; tile += gridDim.x) {
    pick_tile<Word, kThreads>(source, target, plan, tile, row_starts);
  }
}

template <class From, class To>
__global__ void __launch_bounds__(kThreads, sizeof(To) > 4 ? 2 : 4)
    sum_long_bands(const From* source, To* __restrict__ target,
                   const __grid_constant__ ResizeSumPlan plan) {
  using Group = ResizeSumGroup<From, To, kThreads>;
  __shared__ typename Group::SumShared shared;
  wait_for_earlier_kernels();
  for (std::int64_t task = blockIdx.x; task < plan.tasks; task += gridDim.x) {
    Group::sum_chunks(source, target, plan, task, &shared);
  }
}

struct Resize final : ResizeKernels {
  void resize(Launch& launch, const View& source, const View& target, const ResizeAxis& down,
              const ResizeAxis& across) const override {
    const ResizeTilePlan plan = plan_resize_tiles(source, target, down, across);
    visit_resize(source, target, [&]<class From, class To>() {
      run(launch, {plan.tiles}, resize_tiles<From, To>, source.data<From>(), target.data<To>(),
          plan);
    });
  }

  void pick(Launch& launch, const View& source, const View& target, const ResizeAxis& down,
            const ResizeAxis& across) const override {
    View from = source, to = target;
    widen_words(from, to);
    const ResizePickPlan plan = plan_resize_picks(to, down, across);
    visit_word(from.dtype, [&]<class Word>() {
      using Aligned = Pack<Word, 1>;
      run(launch, {plan.tiles}, pick_tiles<Aligned>, from.data<Aligned>(), to.data<Aligned>(),
          plan);
    });
  }

  void sum_bands(Launch& launch, const View& source, const View& target, const ResizeAxis& axis,
                 int runs) const override {
    const ResizeSumPlan plan = plan_resize_sums(target, axis, runs, kThreads);
    const auto start = [&]<class From, class To>() {
      run_overlapped(launch, {plan.tasks}, sum_long_bands<From, To>, source.data<From>(),
                     target.data<To>(), plan);
    };
    if (target.dtype != real_for(source.dtype)) return visit_resize(source, target, start);
    visit_pixel(source.dtype, [&]<class T>() { start.template operator()<T, RealFor<T>>(); });
  }
};

}  // namespace

const ResizeKernels& resize_kernels() { return instance<Resize>(); }

}  // namespace tercet::impl::cuda
