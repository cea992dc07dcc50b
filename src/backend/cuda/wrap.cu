// A thread gathers the terms of a few pixels, as portable/wrap_plan.h describes.
#include "backend/common/wrap.hpp"
#include "backend/cuda/element.cuh"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/overlap.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/portable/wrap_group.h"
#include "backend/wrap.hpp"

namespace tercet::impl {

// In the namespace of Complex, where the group's code finds it.
template <class Part>
__device__ void operator+=(Complex<Part>& sum, Complex<Part> term) {
  sum.real += term.real;
  sum.imaginary += term.imaginary;
}

namespace cuda {
namespace {

template <class T>
using SumFor = decltype(widen(T{}));

template <class T>
__device__ SumFor<T> to_sum(T term) {
  return widen(term);
}

template <class T>
__device__ T from_sum(SumFor<T> sum) {
  if constexpr (std::is_same_v<SumFor<T>, T>) {
    return sum;
  } else {
    return narrow<T>(sum);
  }
}

template <class T, int twins, int terms>
__global__ void __launch_bounds__(kThreads, sizeof(T) > 4 ? 2 : 4)
    wrap_pixels(const T* source, T* __restrict__ images, const __grid_constant__ WrapPlan plan) {
  using Group = WrapGroup<T, SumFor<T>, to_sum<T>, from_sum<T>, twins, terms>;
  wait_for_earlier_kernels();
  for (std::int64_t thread = thread_number(); thread < plan.threads; thread += thread_total()) {
    Group::add_twins(source, images, &plan, thread);
  }
}

void add_terms(Launch& launch, const View& source, const View& images, const Tiling& tiling,
               Inner inner) {
  const bool has_many_twins = takes_many_twins(images, tiling);
  const WrapPlan plan =
      plan_wrap(tiling, images.shape[0], inner, has_many_twins ? kManyTwins : kManyTerms);
  visit_summand<kFloating>(images.dtype, [&]<class T>() {
    auto kernel = wrap_pixels<T, kManyTerms.twins, kManyTerms.terms>;
    if constexpr (sizeof(T) <= 4) {
      if (has_many_twins) kernel = wrap_pixels<T, kManyTwins.twins, kManyTwins.terms>;
    }
    run_overlapped(launch, grid_for(plan.threads), kernel, source.data<T>(), images.data<T>(),
                   plan);
  });
}

struct Wrap final : WrapKernels {
  void wrap(Launch& launch, const View& patches, const View& images,
            const Tiling& tiling) const override {
    add_terms(launch, patches, images, tiling, Inner::taps);
  }

  void fold(Launch& launch, const View& columns, const View& images,
            const Tiling& tiling) const override {
    add_terms(launch, columns, images, tiling, Inner::windows);
  }
};

}  // namespace

const WrapKernels& wrap_kernels() { return instance<Wrap>(); }

}  // namespace cuda
}  // namespace tercet::impl
