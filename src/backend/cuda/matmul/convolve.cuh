// Neighbouring threads take neighbouring columns, and leave the overlapping reads to the cache.
// Each takes a strip of windows, which share their weights and keep several loads in flight.
#pragma once

#include "backend/cuda/element.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/portable/matmul_plan.h"

namespace tercet::impl::cuda::products {

template <class T>
__global__ void __launch_bounds__(kThreads)
    convolve_strips(const T* __restrict__ images, const T* __restrict__ weights,
                    const T* __restrict__ bias, T* __restrict__ result, ConvolutionPlan plan) {
  using Real = RealFor<T>;
  const WindowAxis rows = plan.tiling.rows, columns = plan.tiling.columns;
  for (std::int64_t thread = thread_number(); thread < plan.thread_count;
       thread += thread_total()) {
    const ConvolutionStrip strip = convolution_strip(plan, thread);
    const T* image = images + strip.source;
    const T* weight = weights + strip.weights;
    const Real start = plan.has_bias ? widen(bias[strip.filter]) : Real{0};
    Real sums[kStripWindows];
#pragma unroll
    for (int i = 0; i < kStripWindows; ++i) sums[i] = start;

    for (std::int64_t channel = 0; channel < plan.group_channels; ++channel) {
      for (int row = 0; row < rows.size; ++row) {
        int starts[kStripWindows];
#pragma unroll
        for (int i = 0; i < kStripWindows; ++i) {
          starts[i] = strip_row_start(plan.tiling, strip, i, row);
        }
        for (int column = 0; column < columns.size; ++column) {
          const int x = tap_position(columns, strip.column, column);
          const Real factor = widen(*weight++);
#pragma unroll
          for (int i = 0; i < kStripWindows; ++i) {
            T pixel{};
            if (starts[i] >= 0 && is_inside(x, columns.length)) pixel = image[starts[i] + x];
            sums[i] = fma(factor, widen(pixel), sums[i]);
          }
        }
      }
      image += plane_size(plan.tiling);
    }
#pragma unroll
    for (int i = 0; i < kStripWindows; ++i) {
      if (i < strip.windows) result[strip.target + i * columns.count] = narrow<T>(sums[i]);
    }
  }
}

}  // namespace tercet::impl::cuda::products
