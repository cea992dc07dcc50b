// For a short kernel, each thread filters a column of a tile in registers, straight from memory.
// The tile then crosses shared memory once, and each thread filters four neighbours of a row.
#include "backend/blur.hpp"
#include "backend/common/blur.hpp"
#include "backend/cuda/element.cuh"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/runtime.cuh"

namespace tercet::impl::cuda {
namespace {

// values[reach + i] is the centre of sums[i].
template <int reach, int count>
__device__ void filter(const float (&values)[count + 2 * reach], const BlurPlan& plan,
                       float (&sums)[count]) {
#pragma unroll
  for (int i = 0; i < count; ++i) sums[i] = plan.weights[0] * values[reach + i];
#pragma unroll
  for (int tap = 1; tap <= reach; ++tap) {
    if (tap > reach - 4 && tap > plan.radius) break;
#pragma unroll
    for (int i = 0; i < count; ++i) {
      sums[i] = fma(plan.weights[tap], values[reach + i - tap] + values[reach + i + tap], sums[i]);
    }
  }
}

template <class T, int reach>
__global__ void __launch_bounds__(kThreads)
    blur_tiles(const T* __restrict__ source, T* __restrict__ target,
               const __grid_constant__ BlurPlan plan, bool is_packed) {
  constexpr int kWidth = kThreads - 2 * reach, kReadRows = kBlurRows + 2 * reach;
  __shared__ int row_starts[kReadRows];
  __shared__ Pack<float, 4> tile[kBlurRows][kThreads / 4];
  const int thread = threadIdx.x;

  for (std::int64_t index = blockIdx.x; index < plan.tile_count; index += gridDim.x) {
    const Division plane = divide(index, plan.by_tiles);
    const Division place = divide(plane.remainder, plan.by_tiles_across);
    const int top = static_cast<int>(place.quotient) * kBlurRows;
    const int left = static_cast<int>(place.remainder) * kWidth;
    const std::int64_t start = plane.quotient * (plan.height * plan.width);
    if (thread < kReadRows) {
      const int y = clamped(thread - reach, -plan.radius, kBlurRows - 1 + plan.radius);
      row_starts[thread] = mirror(top + y, plan.height) * plan.width;
    }
    __syncthreads();

    float sums[kBlurRows] = {};
    if (left + thread - reach < plan.width + reach) {
      const T* column = source + start + mirror(left + thread - reach, plan.width);
      float values[kReadRows];
#pragma unroll
      for (int row = 0; row < kReadRows; ++row) values[row] = widen(column[row_starts[row]]);
      filter<reach>(values, plan, sums);
    }
#pragma unroll
    for (int row = 0; row < kBlurRows; ++row) tile[row][thread / 4].lanes[thread % 4] = sums[row];
    __syncthreads();

    for (int item = thread; item < kBlurRows * kWidth / 4; item += kThreads) {
      const int row = item / (kWidth / 4), quad = item % (kWidth / 4);
      const int x = left + 4 * quad;
      if (top + row >= plan.height || x >= plan.width) continue;
      float values[4 + 2 * reach], results[4];
#pragma unroll
      for (int i = 0; i < 1 + reach / 2; ++i) {
        const Pack<float, 4> four = tile[row][quad + i];
#pragma unroll
        for (int lane = 0; lane < 4; ++lane) values[4 * i + lane] = four.lanes[lane];
      }
      filter<reach>(values, plan, results);

      T* to = target + start + ((top + row) * plan.width + x);
      Pack<T, 4> four;
#pragma unroll
      for (int lane = 0; lane < 4; ++lane) {
        four.lanes[lane] = narrow<T>(results[lane]);
        if (!is_packed && x + lane < plan.width) to[lane] = four.lanes[lane];
      }
      if (is_packed) *reinterpret_cast<Pack<T, 4>*>(to) = four;
    }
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
  const Divider by_width = divider_of(source.shape[2]);
  run(launch, grid_for(source.size()), blur_axis<T, Real>, source.data<T>(), between, source.size(),
      by_width, divider_of(source.shape[1]), stored, radius_of(weights));
  run(launch, grid_for(source.size()), blur_axis<Real, T>, between, target.data<T>(), source.size(),
      divider_of(1), by_width, stored, radius_of(weights));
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
        const BlurPlan plan = plan_blur(source, weights, kThreads - 2 * reach);
        run(launch, {plan.tile_count}, kernels[reach / 4 - 1], source.data<T>(), target.data<T>(),
            plan, has_packed_rows(target, 4));
      }
    });
  }
};

}  // namespace

const BlurKernels& blur_kernels() { return instance<Blur>(); }

}  // namespace tercet::impl::cuda
