// A block resizes a tile in one pass. Its threads first weigh source rows straight from memory,
// four lines by four columns each, into shared memory. Then each takes a column of the target in
// four lines, which share its weights and lie side by side there.
#include "backend/common/resize.hpp"
#include "backend/cuda/element.cuh"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/runtime.cuh"

namespace tercet::impl::cuda {
namespace {

template <class Real>
using Slot = Pack<Real, kResizeLines>;

template <class Real>
__global__ void __launch_bounds__(kThreads)
    resize_tables(int* __restrict__ firsts, Real* __restrict__ weights, ResizeTablePlan plan) {
  for (std::int64_t index = thread_number(); index < plan.weights; index += thread_total()) {
    fill_resize_tables(plan, index, firsts, weights);
  }
}

template <class T, class Real>
__device__ void weigh_down(const T* __restrict__ source, const Real* __restrict__ weights,
                           const ResizeTilePlan& plan, const ResizeFiller& filler,
                           Slot<Real>* slots) {
  Slot<Real> sums[kResizeColumns] = {};
#pragma unroll 1
  for (int tap = 0; tap < plan.down_taps; ++tap, source += plan.source_width) {
    T pixels[kResizeLines][kResizeColumns];
    Real line_weights[kResizeLines];
#pragma unroll
    for (int line = 0; line < kResizeLines; ++line) {
      line_weights[line] = weights[filler.weights[line] + tap];
      const T* row = source + filler.starts[line];
#pragma unroll
      for (int i = 0; i < kResizeColumns; ++i) pixels[line][i] = row[filler.columns[i]];
    }
#pragma unroll
    for (int line = 0; line < kResizeLines; ++line) {
#pragma unroll
      for (int i = 0; i < kResizeColumns; ++i) {
        Real& sum = sums[i].lanes[line];
        sum = add_weighted<Real>(sum, line_weights[line], widen(pixels[line][i]));
      }
    }
  }
#pragma unroll
  for (int i = 0; i < kResizeColumns; ++i) {
    slots[filler.slot + i * static_cast<int>(plan.by_fillers.divisor)] = sums[i];
  }
}

template <class T, class Real>
__device__ void weigh_across(const Slot<Real>* slots, const Real* __restrict__ weights,
                             const ResizeTilePlan& plan, T* __restrict__ to, std::int64_t lines) {
  Slot<Real> sums = {};
#pragma unroll 2
  for (int tap = 0; tap < plan.across_taps; ++tap, weights += plan.width) {
    const Slot<Real> slot = slots[tap];
    const Real weight = *weights;
#pragma unroll
    for (int line = 0; line < kResizeLines; ++line) {
      sums.lanes[line] = add_weighted(sums.lanes[line], weight, slot.lanes[line]);
    }
  }
#pragma unroll
  for (int line = 0; line < kResizeLines; ++line, to += plan.width) {
    if (line < lines) *to = narrow<T>(sums.lanes[line]);
  }
}

template <class From, class To, class Real = RealFor<To>>
__global__ void __launch_bounds__(kThreads, sizeof(Real) > 4 ? 2 : 3)
    resize_tiles(const From* __restrict__ source, To* __restrict__ target,
                 const int* __restrict__ firsts, const Real* __restrict__ weights,
                 ResizeTilePlan plan) {
  __shared__ Slot<Real> slots[kResizeSlots];
  const int* across_firsts = firsts + plan.by_height.divisor;
  const Real* across_weights = weights + plan.by_height.divisor * plan.down_taps;
  const auto fillers = static_cast<int>(plan.by_fillers.divisor);
  const auto strip_width = static_cast<int>(plan.by_strip_width.divisor);

  for (std::int64_t number = blockIdx.x; number < plan.tiles; number += gridDim.x) {
    const ResizeTile tile = resize_tile(plan, number);
    const int source_left = across_firsts[tile.left];
    __syncthreads();
    for (int item = threadIdx.x; item < tile.bundles * fillers; item += kThreads) {
      weigh_down(source, weights, plan, resize_filler(plan, tile, item, firsts, source_left),
                 slots);
    }
    __syncthreads();
    for (int item = threadIdx.x; item < tile.bundles * strip_width; item += kThreads) {
      const int bundle = quotient_of(item, plan.by_strip_width);
      const int x = tile.left + item - bundle * strip_width;
      if (x >= plan.width) continue;
      const std::int64_t line = tile.first_line + bundle * kResizeLines;
      weigh_across(slots + (bundle * kResizeColumns * fillers + across_firsts[x] - source_left),
                   across_weights + x, plan, target + line * plan.width + x, plan.lines - line);
    }
  }
}

// Neighbouring threads read neighbouring elements, whichever axis is the dense one.
template <class T, class Real = RealFor<T>>
__global__ void __launch_bounds__(kThreads, 4)
    resize_parts(const T* __restrict__ source, Real* __restrict__ target,
                 const int* __restrict__ firsts, const Real* __restrict__ weights,
                 ResizePartPlan plan) {
  const auto parts = static_cast<int>(plan.by_parts.divisor);
  const auto inner = static_cast<int>(plan.by_inner.divisor);
  for (std::int64_t thread = thread_number(); thread < plan.threads; thread += thread_total()) {
    const ResizePart place = resize_part(plan, thread, firsts);
    Real sum = 0;
#pragma unroll 8
    for (int tap = place.part; tap < plan.taps; tap += parts) {
      sum = add_weighted<Real>(sum, weights[place.weights + tap],
                               widen(source[place.source + tap * inner]));
    }
    target[thread] = sum;
  }
}

template <class T, class Target, class Plan, class Real = RealFor<T>>
void run_with_tables(Launch& launch, const ResizeTables& tables, Grid grid,
                     void (*kernel)(const T*, Target*, const int*, const Real*, Plan),
                     const View& source, const View& target, const Plan& plan) {
  int* firsts = tables.firsts.data<int>();
  Real* weights = tables.weights.data<Real>();
  run(launch, grid_for(tables.plan.weights), resize_tables<Real>, firsts, weights, tables.plan);
  run(launch, grid, kernel, source.data<T>(), target.data<Target>(), firsts, weights, plan);
}

struct Resize final : ResizeKernels {
  void resize(Launch& launch, const View& source, const View& target, const ResizeAxis& down,
              const ResizeAxis& across) const override {
    const ResizeTables tables(launch, source.dtype, down, across);
    const ResizeTilePlan plan = plan_resize_tiles(source.shape[0], down, across);
    visit_resize(source, target, [&]<class From, class To>() {
      run_with_tables(launch, tables, {plan.tiles}, &resize_tiles<From, To>, source, target, plan);
    });
  }

  void sum_parts(Launch& launch, const View& source, const View& target,
                 const ResizeAxis& axis) const override {
    const ResizeTables tables(launch, source.dtype, axis);
    const ResizePartPlan plan = plan_resize_parts(target, axis);
    visit_pixel(source.dtype, [&]<class T>() {
      run_with_tables(launch, tables, grid_for(plan.threads), &resize_parts<T>, source, target,
                      plan);
    });
  }
};

}  // namespace

const ResizeKernels& resize_kernels() { return instance<Resize>(); }

}  // namespace tercet::impl::cuda
