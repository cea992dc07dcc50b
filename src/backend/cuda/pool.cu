// A thread takes one window position, in several planes if there are many. Small square windows are
// unrolled, so that all their loads are in flight at once: a tap in the padding reads the nearest
// real tap instead, and a repeat never wins.
#include "backend/cuda/element.cuh"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/pool.hpp"
#include "backend/portable/window_plan.h"

namespace tercet::impl::cuda {
namespace {

// At most one of these is set.
struct Indices {
  std::int32_t* narrow;
  std::int64_t* wide;
};

// `side` is the window's, or 0 for any window. Asking for only four blocks at a time lets the
// compiler spend registers on starting a window's loads together.
template <class T, int side>
__global__ void __launch_bounds__(kThreads, 4)
    max_pool_windows(const T* __restrict__ images, T* __restrict__ values, Indices indices,
                     WindowPlan plan, int planes_per_thread, std::int64_t threads) {
  const WindowAxis rows = plan.tiling.rows, columns = plan.tiling.columns;
  for (std::int64_t thread = thread_number(); thread < threads; thread += thread_total()) {
    const WindowPlace place = window_place(plan, thread);
    const RealPixels ys = real_pixels(rows, place.row), xs = real_pixels(columns, place.column);
    const std::int64_t first_plane = place.plane * planes_per_thread;
    const int planes = min(plan.planes - first_plane, std::int64_t{planes_per_thread});
    const T* image = images + first_plane * plane_size(plan.tiling);
    std::int64_t window =
        first_plane * window_count(plan.tiling) + (place.row * columns.count + place.column);

#pragma unroll 1
    for (int plane = 0; plane < planes; ++plane) {
      int winner = ys.first * columns.length + xs.first;
      auto best = widen(image[winner]);
      const auto visit = [&](int y, int x) {
        const int pixel = y * columns.length + x;
        const auto value = widen(image[pixel]);
        const bool wins = beats(value, best);
        best = wins ? value : best;
        winner = wins ? pixel : winner;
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
      if constexpr (std::is_same_v<decltype(best), T>) {
        values[window] = best;
      } else {
        values[window] = image[winner];  // Narrowing would not keep the bits of a NaN.
      }
      if (indices.narrow != nullptr) indices.narrow[window] = winner;
      if (indices.wide != nullptr) indices.wide[window] = winner;
      image += plane_size(plan.tiling);
      window += window_count(plan.tiling);
    }
  }
}

struct Pool final : PoolKernels {
  void max_pool(Launch& launch, const View& images, const View& values,
                const std::optional<View>& indices, const Tiling& tiling) const override {
    Indices outputs{};
    if (indices && indices->dtype == DType::int32) outputs.narrow = indices->data<std::int32_t>();
    if (indices && indices->dtype == DType::int64) outputs.wide = indices->data<std::int64_t>();
    const int side = tiling.rows.size == tiling.columns.size ? tiling.rows.size : 0;
    const WindowPlan plan = plan_windows(tiling, images.shape[0]);
    const int planes_per_thread = pooled_planes_per_thread(plan);
    const std::int64_t threads = pool_thread_count(plan, planes_per_thread);
    visit_dtype<kOrdered>(images.dtype, [&]<class T>() {
      const auto kernel = side == 2   ? max_pool_windows<T, 2>
                          : side == 3 ? max_pool_windows<T, 3>
                                      : max_pool_windows<T, 0>;
      run(launch, grid_for(threads), kernel, images.data<T>(), values.data<T>(), outputs, plan,
          planes_per_thread, threads);
    });
  }
};

}  // namespace

const PoolKernels& pool_kernels() { return instance<Pool>(); }

}  // namespace tercet::impl::cuda
