#include "backend/common/sort.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/run.hpp"

namespace tercet::impl::opencl {

extern const char* const kSortSource;

namespace {

Program program_for(const View& x) {
  return {kSortSource, define_word("WORD", x.dtype) + define_word("KEY", entry_key_for(x.dtype))};
}

struct Sort final : SortKernels {
  void sort(Launch& launch, const SortViews& views, Ordering ordering) const override {
    const Program program = program_for(views.x);
    const auto sort_tiles = [&](const MergePass& pass) {
      run(launch, program, "sort_tiles", Groups{pass.tiles}, pass.x, pass.target, pass.values,
          pass.indices, pass.plan, pass.tiles);
    };
    const auto merge_tiles = [&](const MergePass& pass) {
      run(launch, program, "find_splits", Items{pass.tiles}, pass.source, pass.splits, pass.plan,
          pass.run, pass.tiles);
      run(launch, program, "merge_tiles", Groups{pass.tiles}, pass.x, pass.source, pass.splits,
          pass.target, pass.values, pass.indices, pass.plan, pass.run, pass.tiles);
    };
    merge_sort(launch, views, ordering, group_size(launch, program), sort_tiles, merge_tiles);
  }

  void search(Launch& launch, const View& sorted, const std::optional<View>& sorter,
              const View& values, const View& ranks, Search search) const override {
    run(launch, program_for(sorted), "find_ranks", Items{ranks.size()}, sorted,
        sorter.value_or(View{}), values, ranks, search, ranks.size());
  }

  void find_least_keys(Launch& launch, const View& x, const View& keys,
                       const Chunking& chunking) const override {
    const Program program = program_for(x);
    const std::int64_t groups =
        divide_up(least_key_items(keys, chunking), group_size(launch, program));
    run(launch, program, "scan_chunks", Groups{groups}, x, keys, chunking, keys.size(), groups);
  }

  void gather_candidates(Launch& launch, const View& x, const View& chosen, const View& keys,
                         const Chunking& chunking) const override {
    run(launch, program_for(x), "gather_chunks", Items{keys.size()}, x, chosen, keys, chunking,
        keys.size());
  }

  void trace_winners(Launch& launch, const View& x, const View& chosen, const View& values,
                     const View& indices, const Chunking& chunking) const override {
    run(launch, program_for(x), "trace_indices", Items{indices.size()}, x, chosen, values, indices,
        chunking, indices.size());
  }
};

}  // namespace

const SortKernels& sort_kernels() { return instance<Sort>(); }

}  // namespace tercet::impl::opencl
