// A short kernel runs both passes over tiles; see backend/portable/blur_group.h. A long one takes
// two passes through memory, with a thread for each element.
#include "backend/blur.hpp"
#include "backend/common/blur.hpp"
#include "backend/cuda/element.cuh"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/overlap.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/portable/blur_group.h"

namespace tercet::impl::cuda {
namespace {

template <class T, int reach>
__global__ void __launch_bounds__(kThreads, 3)
    blur_tiles(const T* source, T* __restrict__ target, const __grid_constant__ BlurPlan plan) {
  using Group = BlurGroup<T, reach, kThreads>;
  __shared__ typename Group::Shared shared;
  wait_for_earlier_kernels();
  for (std::int64_t tile = blockIdx.x; tile < plan.tile_count; tile += gridDim.x) {
    Group::blur_tile(source, target, plan, tile, &shared);
  }
}

// One pass of any kernel, along the axis that has this length and this step between its pixels.
template <class From, class To, class Real = RealFor<From>>
__global__ void __launch_bounds__(kThreads)
    blur_axis(const From* __restrict__ source, To* __restrict__ target, std::int64_t count,
              Divider by_step, Divider by_length, const Real* __restrict__ weights, int radius) {
  const auto step = static_cast<int>(by_step.divisor), length = static_cast<int>(by_length.divisor);
  for (std::int64_t index = thread_number(); index < count; index += thread_total()) {
    const auto at = static_cast<int>(divide(divide(index, by_step).quotient, by_length).remainder);
    const From* line = source + (index - at * step);
    const auto read = [&](int shift) -> Real {
      return widen(line[mirror(at + shift, length) * step]);
    };
    Real sum = weights[0] * read(0);
    for (int tap = 1; tap <= radius; ++tap) sum = fma(weights[tap], read(-tap) + read(tap), sum);
    target[index] = narrow<To>(sum);
  }
}

template <class T, class Real = RealFor<T>>
void blur_in_two_passes(Launch& launch, const View& source, const View& target,
                        std::span<const double> weights) {
  const Real* stored = upload_weights(launch, weights, kDTypeOf<Real>).template data<Real>();
  Real* between = launch.scratch(source.shape, kDTypeOf<Real>).template data<Real>();
  const int channels = blurred_channels(source);
  run(launch, grid_for(source.size()), blur_axis<T, Real>, source.data<T>(), between, source.size(),
      divider_of(source.shape[2] * channels), divider_of(source.shape[1]), stored,
      radius_of(weights));
  run(launch, grid_for(source.size()), blur_axis<Real, T>, between, target.data<T>(), source.size(),
      divider_of(channels), divider_of(source.shape[2]), stored, radius_of(weights));
}

struct Blur final : BlurKernels {
  void blur(Launch& launch, const View& source, const View& target,
            std::span<const double> weights) const override {
    const int reach = tile_reach(source, weights, kThreads);
    visit_pixel(source.dtype, [&]<class T>() {
      if (reach == 0) return blur_in_two_passes<T>(launch, source, target, weights);
      if constexpr (sizeof(T) <= sizeof(float)) {
        const std::array kernels{blur_tiles<T, 4>, blur_tiles<T, 8>, blur_tiles<T, 12>,
                                 blur_tiles<T, 16>};
        const BlurPlan plan =
            plan_blur(source, weights, reach, kThreads, has_packed_rows(target, 4));
        run_overlapped(launch, {plan.tile_count}, kernels[reach / 4 - 1], source.data<T>(),
                       target.data<T>(), plan);
      }
    });
  }
};

}  // namespace

const BlurKernels& blur_kernels() { return instance<Blur>(); }

}  // namespace tercet::impl::cuda
