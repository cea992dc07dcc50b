// Neighbouring items take neighbouring columns, and leave the overlapping reads to the cache. Each
// takes a strip of windows, which share their weights and keep several loads in flight.
#include "backend/opencl/element.h"
#include "backend/portable/matmul_plan.h"

KERNEL convolve_strips(IN(T, images), IN(T, weights), IN(T, bias), OUT(T, result),
                       ConvolutionPlan plan) {
  SEEK(images), SEEK(weights), SEEK(bias), SEEK(result);
  const WindowAxis rows = plan.tiling.rows, columns = plan.tiling.columns;
  FOR_EACH_ITEM(item, plan.thread_count) {
    const ConvolutionStrip strip = convolution_strip(plan, item);
    global const T* image = images + strip.source;
    global const T* weight = weights + strip.weights;
    const Real start = plan.has_bias ? widen(bias[strip.filter]) : 0;
    Real sums[kStripWindows];
#pragma unroll
    for (int i = 0; i < kStripWindows; ++i) sums[i] = start;

    for (long channel = 0; channel < plan.group_channels; ++channel) {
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
            const bool is_real = starts[i] >= 0 && is_inside(x, columns.length);
            sums[i] = fma(factor, is_real ? widen(image[starts[i] + x]) : 0, sums[i]);
          }
        }
      }
      image += plane_size(plan.tiling);
    }
#pragma unroll
    for (int i = 0; i < kStripWindows; ++i) {
      if (i < strip.windows) result[strip.target + i * columns.count] = narrow(sums[i]);
    }
  }
}
