#include "backend/common/sort.hpp"
#include "backend/common/sort_radix.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/run.hpp"
#include "backend/opencl/vendor.hpp"

namespace tercet::impl::opencl {

extern const char* const kSortSource;
extern const char* const kSortRadixSource;

namespace {

Program program_for(const View& x, const char* source = kSortSource) {
  return {source, define_word("WORD", x.dtype) + define_word("KEY", entry_key_for(x.dtype))};
}

void sort_long_rows(Launch& launch, const SortViews& views, Ordering ordering) {
  cl_device_id device = queue_of(launch).context().device();
  const auto local_bytes = device_info<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE);
  const int per_item =
      radix_words_per_item(size_of(views.x.dtype), static_cast<std::int64_t>(local_bytes));
  // On a CPU, compiling a second program would cost more than moving positions that nobody wants.
  const bool has_positions = views.indices || is_processor(device);
  Program program = program_for(views.x, kSortRadixSource);
  program.defines += define("ADDEND", "uint") + define("HAS_POSITIONS", has_positions ? 1 : 0) +
                     define("PER_ITEM", per_item) + tuning_for(device, has_positions ? 128 : 64);
  const auto count_tiles = [&](const RadixPass& pass) {
    run(launch, program, "count_tiles", Groups{pass.plan.tile_count}, pass.source.words,
        pass.counts, pass.plan);
  };
  const auto scatter_tiles = [&](const RadixPass& pass) {
    run(launch, program, "scatter_tiles", Groups{pass.plan.tile_count}, pass.source.words,
        pass.source.positions, pass.target.words, pass.target.positions, pass.target.indices,
        pass.sums, pass.plan);
  };
  radix_sort(launch, reduce_kernels(), scan_kernels(), views, ordering,
             per_item * group_size(launch, program), count_tiles, scatter_tiles);
}

struct Sort final : SortKernels {
  void sort(Launch& launch, const SortViews& views, Ordering ordering) const override {
    if (suits_radix_sort(views)) return sort_long_rows(launch, views, ordering);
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
