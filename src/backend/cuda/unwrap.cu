// The output is several times the input, so neighbouring threads write neighbouring elements and
// leave the overlapping reads to the first-level cache. Each has several loads in flight.
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/portable/window_plan.h"
#include "backend/unwrap.hpp"

namespace tercet::impl::cuda {
namespace {

template <class Word>
__global__ void __launch_bounds__(kThreads)
    unwrap_rows(const Word* __restrict__ images, Word* __restrict__ patches, WindowPlan plan,
                std::int64_t threads) {
  for (std::int64_t thread = thread_number(); thread < threads; thread += thread_total()) {
    UnwrapCursor cursor = unwrap_start(plan, thread);
    Word words[kUnwrapRows] = {};
#pragma unroll
    for (int row = 0; row < kUnwrapRows; ++row) {
      std::int64_t source;
      if (unwrap_next(plan.tiling, &cursor, &source) && row < cursor.rows_left) {
        words[row] = images[source];
      }
    }
#pragma unroll
    for (int row = 0; row < kUnwrapRows; ++row) {
      if (row < cursor.rows_left)
        patches[cursor.target + row * plan.by_row_taps.divisor] = words[row];
    }
  }
}

template <class Word>
__global__ void __launch_bounds__(kThreads)
    unfold_windows(const Word* __restrict__ images, Word* __restrict__ result, UnfoldPlan plan) {
  const Tiling tiling = plan.windows.tiling;
  const WindowAxis rows = tiling.rows, columns = tiling.columns;
  const int windows = window_count(tiling);
  const std::int64_t total = plan.windows.planes * windows;
  for (std::int64_t group = blockIdx.x; group < plan.group_count; group += gridDim.x) {
    const Division slice = divide(group, plan.by_slices);
    const std::int64_t first = slice.quotient * kThreads * kUnfoldWindows + threadIdx.x;
    if (first >= total) continue;
    const auto first_row = static_cast<int>(slice.remainder * plan.slice_rows);
    const int row_count = least(plan.slice_rows, rows.size - first_row);

    const Word* from[kUnfoldWindows];
    Word* to[kUnfoldWindows];
    int top[kUnfoldWindows], left[kUnfoldWindows];
#pragma unroll
    for (int i = 0; i < kUnfoldWindows; ++i) {
      // Past the end, a thread does its first window again.
      const WindowPlace place =
          window_place(plan.windows, first + i * kThreads < total ? first + i * kThreads : first);
      top[i] = tap_position(rows, place.row, first_row);
      left[i] = tap_position(columns, place.column, 0);
      from[i] = images + place.plane * plane_size(tiling) + std::int64_t{top[i]} * columns.length +
                left[i];
      to[i] = result + (place.plane * tap_count(tiling) + first_row * columns.size) * windows +
              (place.row * columns.count + place.column);
    }
    for (int row = 0, down = 0; row < row_count; ++row, down += rows.dilation) {
      for (int column = 0, across = 0; column < columns.size;
           ++column, across += columns.dilation) {
        Word words[kUnfoldWindows] = {};
#pragma unroll
        for (int i = 0; i < kUnfoldWindows; ++i) {
          if (is_inside(top[i] + down, rows.length) &&
              is_inside(left[i] + across, columns.length)) {
            words[i] = from[i][down * columns.length + across];
          }
        }
#pragma unroll
        for (int i = 0; i < kUnfoldWindows; ++i) {
          *to[i] = words[i];
          to[i] += windows;
        }
      }
    }
  }
}

struct Unwrap final : UnwrapKernels {
  void unwrap(Launch& launch, const View& images, const View& patches,
              const Tiling& tiling) const override {
    const WindowPlan plan = plan_windows(tiling, images.shape[0]);
    const std::int64_t threads = unwrap_thread_count(plan);
    visit_word(images.dtype, [&]<class Word>() {
      run(launch, grid_for(threads), unwrap_rows<Word>, images.data<Word>(), patches.data<Word>(),
          plan, threads);
    });
  }

  void unfold(Launch& launch, const View& images, const View& columns,
              const Tiling& tiling) const override {
    const UnfoldPlan plan = plan_unfold(tiling, images.shape[0], kThreads);
    visit_word(images.dtype, [&]<class Word>() {
      run(launch, {plan.group_count}, unfold_windows<Word>, images.data<Word>(),
          columns.data<Word>(), plan);
    });
  }
};

}  // namespace

const UnwrapKernels& unwrap_kernels() { return instance<Unwrap>(); }

}  // namespace tercet::impl::cuda
