// A strided copy moves the widest words that both views allow, several to a thread. A transposed
// one turns tiles in shared memory, so that reads and writes both run along rows.
#include "backend/common/copy.hpp"
#include "backend/copy.hpp"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/runtime.cuh"

namespace tercet::impl::cuda {
namespace {

constexpr int kWordsPerThread = 4;

template <class Word>
__global__ void __launch_bounds__(kThreads)
    copy_strided(const Word* __restrict__ source, Word* __restrict__ target,
                 const __grid_constant__ CopyPlan plan) {
  for (std::int64_t first = std::int64_t{blockIdx.x} * kThreads * kWordsPerThread + threadIdx.x;
       first < plan.count; first += thread_total() * kWordsPerThread) {
    Word words[kWordsPerThread];
    std::int64_t places[kWordsPerThread];
#pragma unroll
    for (int i = 0; i < kWordsPerThread; ++i) {
      if (first + i * kThreads >= plan.count) break;
      const CopyPlace place = copy_place(&plan, first + i * kThreads);
      words[i] = source[place.source];
      places[i] = place.target;
    }
#pragma unroll
    for (int i = 0; i < kWordsPerThread; ++i) {
      if (first + i * kThreads < plan.count) target[places[i]] = words[i];
    }
  }
}

constexpr int kTransposeThreads = 128;

template <class Word>
__global__ void __launch_bounds__(kTransposeThreads)
    copy_transposed(const Word* __restrict__ source, Word* __restrict__ target,
                    const __grid_constant__ TransposePlan plan) {
  constexpr int kLinesAtOnce = kTransposeThreads / kTransposeTile;
  __shared__ Word tile[kTransposeTile][kTransposeTile + 1];
  const int lane = threadIdx.x % kTransposeTile, first_line = threadIdx.x / kTransposeTile;
  for (std::int64_t index = blockIdx.x; index < plan.tiles.count; index += gridDim.x) {
    const CopyPlace place = copy_place(&plan.tiles, index);
    const std::int64_t rows = plan.rows - place.row * kTransposeTile;
    const std::int64_t columns = plan.columns - place.column * kTransposeTile;
    Word words[kTransposeTile / kLinesAtOnce] = {};
#pragma unroll
    for (int i = 0; i < kTransposeTile / kLinesAtOnce; ++i) {
      const int column = first_line + i * kLinesAtOnce;
      if (column < columns && lane < rows) {
        words[i] = source[place.source + column * plan.source_pitch + lane];
      }
    }
#pragma unroll
    for (int i = 0; i < kTransposeTile / kLinesAtOnce; ++i) {
      tile[first_line + i * kLinesAtOnce][lane] = words[i];
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < kTransposeTile / kLinesAtOnce; ++i) {
      const int row = first_line + i * kLinesAtOnce;
      if (row < rows && lane < columns) {
        target[place.target + row * plan.target_pitch + lane] = tile[lane][row];
      }
    }
    __syncthreads();
  }
}

struct Copy final : CopyKernels {
  void copy(Launch& launch, const View& source, const View& target) const override {
    if (is_one_run(source, target)) return queue_of(launch).copy_bytes(source, target);
    View from = source, to = target;
    widen_elements(from, to);
    const CopyPlan plan = plan_copy(from, to);
    visit_word(from.dtype, [&]<class Word>() {
      run(launch, grid_for(divide_up(plan.count, kWordsPerThread)), copy_strided<Word>,
          from.data<Word>(), to.data<Word>(), plan);
    });
  }

  void transpose(Launch& launch, const View& source, const View& target) const override {
    const TransposePlan plan = plan_transpose(source, target);
    visit_word(source.dtype, [&]<class Word>() {
      run(launch, {plan.tiles.count, kTransposeThreads}, copy_transposed<Word>, source.data<Word>(),
          target.data<Word>(), plan);
    });
  }

  void convert(Launch& launch, const View& source, const View& target) const override {
    convert_elements(launch, source, target);
  }
};

}  // namespace

const CopyKernels& copy_kernels() { return instance<Copy>(); }

}  // namespace tercet::impl::cuda
