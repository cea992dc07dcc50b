// A block takes a tile of a radix sort, as backend/portable/sort_radix_group.h lays it out.
#include "backend/common/sort_radix.hpp"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/cuda/sort.cuh"
#include "backend/portable/sort_radix_group.h"

namespace tercet::impl::cuda {
namespace {

constexpr int per_thread(std::int64_t word_size) {
  return radix_words_per_item(word_size, 48 << 10);
}

template <class Word>
constexpr int kPerThread = per_thread(sizeof(Word));
template <class Word, bool has_positions>
using Group = RadixGroup<Word, KeyFor<Word>, kThreads, kPerThread<Word>, has_positions>;

template <class Word>
__global__ void __launch_bounds__(kThreads)
    count_tiles(const Word* __restrict__ words, int* __restrict__ counts, RadixPlan plan) {
  __shared__ int tallies[kRadix];
  for (std::int64_t tile = blockIdx.x; tile < plan.tile_count; tile += gridDim.x) {
    Group<Word, false>::count_tile(words, counts, plan, tile, tallies);
  }
}

template <class G, int resident>
__global__ void __launch_bounds__(kThreads, resident)
    scatter_tiles(typename G::Lists source, typename G::Lists target, const int* __restrict__ sums,
                  RadixPlan plan) {
  __shared__ typename G::Room room;
  for (std::int64_t tile = blockIdx.x; tile < plan.tile_count; tile += gridDim.x) {
    G::scatter_tile(source, target, sums, plan, tile, &room);
  }
}

template <class Word, bool has_positions>
void scatter(Launch& launch, const RadixPass& pass) {
  using G = Group<Word, has_positions>;
  const auto pointers = [](const RadixLists& lists) {
    return typename G::Lists{lists.words.data<Word>(), lists.positions.data<std::uint32_t>(),
                             lists.indices.data<std::int64_t>()};
  };
  run(launch, {pass.plan.tile_count}, scatter_tiles < G, has_positions ? 2 : 4 >,
      pointers(pass.source), pointers(pass.target), pass.sums.data<int>(), pass.plan);
}

}  // namespace

void sort_long_rows(Launch& launch, const SortViews& views, Ordering ordering) {
  const auto count_pass = [&](const RadixPass& pass) {
    visit_sorted_word(views.x.dtype, [&]<class Word>() {
      run(launch, {pass.plan.tile_count}, count_tiles<Word>, pass.source.words.data<Word>(),
          pass.counts.data<int>(), pass.plan);
    });
  };
  const auto scatter_pass = [&](const RadixPass& pass) {
    visit_sorted_word(views.x.dtype, [&]<class Word>() {
      views.indices ? scatter<Word, true>(launch, pass) : scatter<Word, false>(launch, pass);
    });
  };
  radix_sort(launch, reduce_kernels(), scan_kernels(), views, ordering,
             kThreads * per_thread(size_of(views.x.dtype)), count_pass, scatter_pass);
}

}  // namespace tercet::impl::cuda
