// A block takes a tile, as portable/rearrange_plan.h describes.
#include "backend/cuda/rearrange.cuh"

#include <type_traits>

#include "backend/cuda/overlap.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/portable/rearrange_group.h"

namespace tercet::impl::cuda {
namespace {

template <class Word>
using PackOf = std::conditional_t<pack_words(sizeof(Word)) * sizeof(Word) == 8, uint2, uint4>;

template <class Word>
__global__ void __launch_bounds__(kThreads, 4)
    rearrange_tiles(const Word* source, Word* __restrict__ target,
                    const __grid_constant__ RearrangePlan plan) {
  using Group = RearrangeGroup<Word, PackOf<Word>, kThreads>;
  __shared__ uint4 stage[Group::kStageUnits];
  wait_for_earlier_kernels();
  for (std::int64_t tile = blockIdx.x; tile < plan.tile_count; tile += gridDim.x) {
    Group::rearrange_tile(source, target, &plan, tile, stage);
  }
}

}  // namespace

void rearrange(Launch& launch, const View& source, const View& target, const RearrangePlan& plan) {
  visit_word(source.dtype, [&]<class Word>() {
    run_overlapped(launch, {plan.tile_count}, rearrange_tiles<Word>,
                   static_cast<const Word*>(source.memory), static_cast<Word*>(target.memory),
                   plan);
  });
}

}  // namespace tercet::impl::cuda
