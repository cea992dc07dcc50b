// A strided copy moves the widest words that both views allow, several to a thread.
#include "backend/common/copy.hpp"
#include "backend/copy.hpp"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/overlap.cuh"
#include "backend/cuda/rearrange.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/cuda/transpose.cuh"

namespace tercet::impl::cuda {
namespace {

constexpr int kWordsPerThread = 4;

template <class Word>
__global__ void __launch_bounds__(kThreads)
    copy_strided(const Word* source, Word* __restrict__ target,
                 const __grid_constant__ CopyPlan plan) {
  wait_for_earlier_kernels();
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

struct Copy final : CopyKernels {
  void copy(Launch& launch, const View& source, const View& target) const override {
    if (is_one_run(source, target)) return queue_of(launch).copy_bytes(source, target);
    View from = source, to = target;
    widen_elements(from, to);
    const CopyPlan plan = plan_copy(from, to);
    visit_word(from.dtype, [&]<class Word>() {
      run_overlapped(launch, grid_for(divide_up(plan.count, kWordsPerThread)), copy_strided<Word>,
                     from.data<Word>(), to.data<Word>(), plan);
    });
  }

  void transpose(Launch& launch, const View& source, const View& target) const override {
    if (transpose_squares(launch, source, target)) return;
    rearrange(launch, source, target, plan_transposition(source, target, kThreads));
  }

  void convert(Launch& launch, const View& source, const View& target) const override {
    convert_elements(launch, source, target);
  }
};

}  // namespace

const CopyKernels& copy_kernels() { return instance<Copy>(); }

}  // namespace tercet::impl::cuda
