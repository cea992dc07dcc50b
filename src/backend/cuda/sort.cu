// Long rows go to a radix sort. For the others a block takes a tile of a merge
// sort, as backend/portable/sort_group.h lays it out. In a search, and in the later stages of a
// selection, a thread takes one output.
#include "backend/common/sort.hpp"
#include "backend/common/sort_radix.hpp"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/cuda/sort.cuh"
#include "backend/portable/sort_group.h"

namespace tercet::impl::cuda {
namespace {

template <class Word>
using Group = SortGroup<Word, KeyFor<Word>, kThreads>;
template <class Word>
using Entry = typename Group<Word>::Entry;
template <class Word>
using Outputs = typename Group<Word>::Outputs;

template <class Word>
__global__ void __launch_bounds__(kThreads)
    sort_tiles(const Word* __restrict__ x, Outputs<Word> outputs, MergePlan plan, int tiles) {
  __shared__ Entry<Word> staged[Group<Word>::kStagedEntries];
  for (int tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    Group<Word>::sort_tile(x, outputs, plan, tile, threadIdx.x, staged);
  }
}

template <class Word>
__global__ void __launch_bounds__(kThreads)
    find_splits(const Entry<Word>* __restrict__ source, int* __restrict__ splits, MergePlan plan,
                int run, int tiles) {
  for (std::int64_t tile = thread_number(); tile < tiles; tile += thread_total()) {
    splits[tile] = Group<Word>::find_split(source, plan, run, static_cast<int>(tile));
  }
}

template <class Word>
__global__ void __launch_bounds__(kThreads)
    merge_tiles(const Word* __restrict__ x, const Entry<Word>* __restrict__ source,
                const int* __restrict__ splits, Outputs<Word> outputs, MergePlan plan, int run,
                int tiles) {
  __shared__ Entry<Word> staged[Group<Word>::kStagedEntries];
  for (int tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    Group<Word>::merge_tile(x, source, splits, outputs, plan, run, tile, threadIdx.x, staged);
  }
}

template <class Word>
__global__ void __launch_bounds__(kThreads)
    find_ranks(const Word* __restrict__ sorted, const std::int64_t* __restrict__ sorter,
               const Word* __restrict__ values, std::int64_t* __restrict__ ranks, Search search,
               std::int64_t count) {
  for (std::int64_t at = thread_number(); at < count; at += thread_total()) {
    ranks[at] = find_rank(values[at], sorted, sorter, search);
  }
}

template <class Word>
__global__ void __launch_bounds__(kThreads)
    scan_chunks(const Word* __restrict__ x, Word* __restrict__ keys, Chunking chunking,
                std::int64_t count, std::int64_t blocks) {
  __shared__ KeyFor<Word> shares[kThreads];
  for (std::int64_t block = blockIdx.x; block < blocks; block += gridDim.x) {
    Group<Word>::find_least_keys(x, keys, count, chunking, block, threadIdx.x, shares);
  }
}

template <class Word>
__global__ void __launch_bounds__(kThreads)
    gather_chunks(const Word* __restrict__ x, const std::int64_t* __restrict__ chosen,
                  Word* __restrict__ keys, Chunking chunking, std::int64_t count) {
  for (std::int64_t at = thread_number(); at < count; at += thread_total()) {
    keys[at] = key_of_candidate(at, x, chosen, chunking);
  }
}

template <class Word>
__global__ void __launch_bounds__(kThreads)
    trace_indices(const Word* __restrict__ x, const std::int64_t* __restrict__ chosen,
                  Word* __restrict__ values, std::int64_t* __restrict__ indices, Chunking chunking,
                  std::int64_t count) {
  for (std::int64_t at = thread_number(); at < count; at += thread_total()) {
    trace_winner(at, x, chosen, values, indices, chunking);
  }
}

template <class Word>
void merge_rows(Launch& launch, const SortViews& views, Ordering ordering) {
  const auto outputs = [](const MergePass& pass) {
    return Outputs<Word>{pass.target.data<Entry<Word>>(), pass.values.data<Word>(),
                         pass.indices.data<std::int64_t>()};
  };
  const auto sort = [&](const MergePass& pass) {
    run(launch, {pass.tiles}, sort_tiles<Word>, pass.x.data<Word>(), outputs(pass), pass.plan,
        pass.tiles);
  };
  const auto merge = [&](const MergePass& pass) {
    const Entry<Word>* source = pass.source.data<Entry<Word>>();
    int* splits = pass.splits.data<int>();
    run(launch, grid_for(pass.tiles), find_splits<Word>, source, splits, pass.plan, pass.run,
        pass.tiles);
    run(launch, {pass.tiles}, merge_tiles<Word>, pass.x.data<Word>(), source, splits, outputs(pass),
        pass.plan, pass.run, pass.tiles);
  };
  merge_sort(launch, views, ordering, kThreads, sort, merge);
}

struct Sort final : SortKernels {
  void sort(Launch& launch, const SortViews& views, Ordering ordering) const override {
    if (suits_radix_sort(views)) return sort_long_rows(launch, views, ordering);
    visit_sorted_word(views.x.dtype,
                      [&]<class Word>() { merge_rows<Word>(launch, views, ordering); });
  }

  void search(Launch& launch, const View& sorted, const std::optional<View>& sorter,
              const View& values, const View& ranks, Search search) const override {
    const std::int64_t* positions = sorter ? sorter->data<std::int64_t>() : nullptr;
    visit_sorted_word(sorted.dtype, [&]<class Word>() {
      run(launch, grid_for(ranks.size()), find_ranks<Word>, sorted.data<Word>(), positions,
          values.data<Word>(), ranks.data<std::int64_t>(), search, ranks.size());
    });
  }

  void find_least_keys(Launch& launch, const View& x, const View& keys,
                       const Chunking& chunking) const override {
    const Grid grid = grid_for(least_key_items(keys, chunking));
    visit_sorted_word(x.dtype, [&]<class Word>() {
      run(launch, grid, scan_chunks<Word>, x.data<Word>(), keys.data<Word>(), chunking, keys.size(),
          grid.blocks);
    });
  }

  void gather_candidates(Launch& launch, const View& x, const View& chosen, const View& keys,
                         const Chunking& chunking) const override {
    visit_sorted_word(x.dtype, [&]<class Word>() {
      run(launch, grid_for(keys.size()), gather_chunks<Word>, x.data<Word>(),
          chosen.data<std::int64_t>(), keys.data<Word>(), chunking, keys.size());
    });
  }

  void trace_winners(Launch& launch, const View& x, const View& chosen, const View& values,
                     const View& indices, const Chunking& chunking) const override {
    visit_sorted_word(x.dtype, [&]<class Word>() {
      run(launch, grid_for(indices.size()), trace_indices<Word>, x.data<Word>(),
          chosen.data<std::int64_t>(), values.data<Word>(), indices.data<std::int64_t>(), chunking,
          indices.size());
    });
  }
};

}  // namespace

const SortKernels& sort_kernels() { return instance<Sort>(); }

}  // namespace tercet::impl::cuda
