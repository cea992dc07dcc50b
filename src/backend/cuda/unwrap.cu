// Windows are copied through a stage where that pays, and else as portable/unwrap_plan.h describes.
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/overlap.cuh"
#include "backend/cuda/rearrange.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/portable/unwrap_group.h"
#include "backend/unwrap.hpp"

namespace tercet::impl::cuda {
namespace {

template <class Word>
__global__ void __launch_bounds__(kThreads)
    unwrap_direct(const Word* images, Word* __restrict__ patches,
                  const __grid_constant__ UnwrapPlan plan) {
  wait_for_earlier_kernels();
  for (std::int64_t thread = thread_number(); thread < plan.threads; thread += thread_total()) {
    UnwrapGroup<Word, kThreads>::unwrap_rows(images, patches, &plan, thread);
  }
}

template <class Word>
__global__ void __launch_bounds__(kThreads)
    unfold_direct(const Word* images, Word* __restrict__ columns,
                  const __grid_constant__ UnfoldPlan plan) {
  wait_for_earlier_kernels();
  for (std::int64_t group = blockIdx.x; group < plan.groups; group += gridDim.x) {
    UnwrapGroup<Word, kThreads>::unfold_chunks(images, columns, &plan, group);
  }
}

bool copy_staged(Launch& launch, const View& images, const View& result, const Tiling& tiling,
                 Inner inner) {
  const auto plan = plan_window_copy(images, result, tiling, inner, kThreads);
  if (plan) rearrange(launch, images, result, *plan);
  return plan.has_value();
}

struct Unwrap final : UnwrapKernels {
  void unwrap(Launch& launch, const View& images, const View& patches,
              const Tiling& tiling) const override {
    if (copy_staged(launch, images, patches, tiling, Inner::taps)) return;
    const UnwrapPlan plan = plan_unwrap(tiling, images.shape[0]);
    visit_word(images.dtype, [&]<class Word>() {
      run_overlapped(launch, grid_for(plan.threads), unwrap_direct<Word>, images.data<Word>(),
                     patches.data<Word>(), plan);
    });
  }

  void unfold(Launch& launch, const View& images, const View& columns,
              const Tiling& tiling) const override {
    if (copy_staged(launch, images, columns, tiling, Inner::windows)) return;
    const UnfoldPlan plan =
        plan_unfold(tiling, images.shape[0], columns.offset, size_of(images.dtype), kThreads);
    visit_word(images.dtype, [&]<class Word>() {
      run_overlapped(launch, {plan.groups}, unfold_direct<Word>, images.data<Word>(),
                     columns.data<Word>(), plan);
    });
  }

  bool copy_pixel_windows(Launch& launch, const View& pixels, const View& result,
                          const Tiling& tiling, Inner inner) const override {
    return copy_staged(launch, pixels, result, tiling, inner);
  }
};

}  // namespace

const UnwrapKernels& unwrap_kernels() { return instance<Unwrap>(); }

}  // namespace tercet::impl::cuda
