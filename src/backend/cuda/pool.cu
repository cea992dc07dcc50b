// A thread takes one window. Small square windows are unrolled, so that all their loads are in
// flight at once: a tap in the padding reads the nearest real tap instead, and a repeat never wins.
#include "backend/cuda/element.cuh"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/portable/window_plan.h"

namespace tercet::impl::cuda {
namespace {

// At most one of these is set.
struct Indices {
  std::int32_t* narrow;
  std::int64_t* wide;
};

// `side` is the window's, or 0 for any window.
template <class T, int side>
__global__ void __launch_bounds__(kThreads)
    max_pool_windows(const T* __restrict__ images, T* __restrict__ values, Indices indices,
                     WindowPlan plan) {
  const WindowAxis rows = plan.tiling.rows, columns = plan.tiling.columns;
  const std::int64_t total = plan.planes * window_count(plan.tiling);
  for (std::int64_t window = thread_number(); window < total; window += thread_total()) {
    const WindowPlace place = window_place(plan, window);
    const T* image = images + place.plane * plane_size(plan.tiling);
    const RealPixels ys = real_pixels(rows, place.row), xs = real_pixels(columns, place.column);
    int winner = ys.first * columns.length + xs.first;
    T best = image[winner];
    const auto visit = [&](int y, int x) {
      const int pixel = y * columns.length + x;
      const T value = image[pixel];
      if (beats(value, best)) {
        best = value;
        winner = pixel;
      }
    };
    if constexpr (side > 0) {
#pragma unroll
      for (int tap = 1; tap < side * side; ++tap) {
        visit(least(ys.first + tap / side * rows.dilation, ys.last),
              least(xs.first + tap % side * columns.dilation, xs.last));
      }
    } else {
      for (int y = ys.first; y <= ys.last; y += rows.dilation) {
        for (int x = xs.first; x <= xs.last; x += columns.dilation) visit(y, x);
      }
    }
    values[window] = best;
    if (indices.narrow != nullptr) indices.narrow[window] = winner;
    if (indices.wide != nullptr) indices.wide[window] = winner;
  }
}

struct Pool final : PoolKernels {
  void max_pool(Launch& launch, const View& images, const View& values,
                const std::optional<View>& indices, const Tiling& tiling) const override {
    Indices outputs{};
    if (indices && indices->dtype == DType::int32) outputs.narrow = indices->data<std::int32_t>();
    if (indices && indices->dtype == DType::int64) outputs.wide = indices->data<std::int64_t>();
    const int side = tiling.rows.size == tiling.columns.size ? tiling.rows.size : 0;
    visit_dtype<kOrdered>(images.dtype, [&]<class T>() {
      const auto kernel = side == 2   ? max_pool_windows<T, 2>
                          : side == 3 ? max_pool_windows<T, 3>
                                      : max_pool_windows<T, 0>;
      run(launch, grid_for(values.size()), kernel, images.data<T>(), values.data<T>(), outputs,
          plan_windows(tiling, images.shape[0]));
    });
  }
};

}  // namespace

const PoolKernels& pool_kernels() { return instance<Pool>(); }

}  // namespace tercet::impl::cuda
