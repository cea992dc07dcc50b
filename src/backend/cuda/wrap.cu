// Each pixel gathers its terms, so nothing is atomic and each term is read once. Neighbouring
// threads take neighbouring columns of a few rows, and have a dozen loads in flight.
#include "backend/cuda/element.cuh"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/portable/wrap_plan.h"
#include "backend/wrap.hpp"

namespace tercet::impl::cuda {
namespace {

template <class Part>
__device__ void operator+=(Complex<Part>& sum, Complex<Part> term) {
  sum.real += term.real;
  sum.imaginary += term.imaginary;
}

template <class T>
__global__ void __launch_bounds__(kThreads, sizeof(T) > 8 ? 2 : 4)
    wrap_pixels(const T* __restrict__ source, T* __restrict__ images, WrapPlan plan) {
  using Sum = decltype(widen(T{}));
  const int height = plan.rows.cover.axis.length, width = plan.columns.cover.axis.length;
  const int most = plan.columns.cover.most;
  for (std::int64_t thread = thread_number(); thread < plan.threads; thread += thread_total()) {
    const WrapPlace place = wrap_place(plan, thread);
    const WrapTerms across = wrap_terms(plan.columns, plan.by_turns, place.x);
    const T* from[kWrapRows];
    int counts[kWrapRows];
#pragma unroll
    for (int row = 0; row < kWrapRows; ++row) {
      const WrapTerms down = wrap_terms(plan.rows, plan.by_turns, place.top + row);
      from[row] = source + place.plane * plan.plane_pitch + across.offset + down.offset;
      counts[row] = down.count;
    }

    Sum sums[kWrapRows] = {};
#pragma unroll 1
    for (int layer = 0; layer < plan.rows.cover.most; ++layer) {
#pragma unroll 1
      for (int step = 0; step < most; step += kWrapTerms) {
        T terms[kWrapTerms * kWrapRows] = {};
#pragma unroll
        for (int i = 0; i < kWrapTerms * kWrapRows; ++i) {
          const int term = term_at(across, step + i / kWrapRows, most), row = i % kWrapRows;
          if (term < across.count && layer < counts[row]) {
            terms[i] = from[row][layer * plan.rows.term_pitch + term * plan.columns.term_pitch];
          }
        }
#pragma unroll
        for (int i = 0; i < kWrapTerms * kWrapRows; ++i) sums[i % kWrapRows] += widen(terms[i]);
      }
    }

    T* to = images + place.plane * (height * width) + (place.top * width + place.x);
#pragma unroll
    for (int row = 0; row < kWrapRows; ++row) {
      if (place.top + row >= height) break;
      if constexpr (std::is_same_v<Sum, T>) {
        to[row * width] = sums[row];
      } else {
        to[row * width] = narrow<T>(sums[row]);
      }
    }
  }
}

void add_terms(Launch& launch, const View& source, const View& images, const WrapPlan& plan) {
  visit_summand<kFloating>(images.dtype, [&]<class T>() {
    run(launch, grid_for(plan.threads), wrap_pixels<T>, source.data<T>(), images.data<T>(), plan);
  });
}

struct Wrap final : WrapKernels {
  void wrap(Launch& launch, const View& patches, const View& images,
            const Tiling& tiling) const override {
    add_terms(launch, patches, images, plan_wrap(tiling, images.shape[0], tap_count(tiling), 1));
  }

  void fold(Launch& launch, const View& columns, const View& images,
            const Tiling& tiling) const override {
    add_terms(launch, columns, images, plan_wrap(tiling, images.shape[0], 1, window_count(tiling)));
  }
};

}  // namespace

const WrapKernels& wrap_kernels() { return instance<Wrap>(); }

}  // namespace tercet::impl::cuda
