// A warp takes one task of a search where tensor cores can do it, as match_warp.cuh lays out.
// Otherwise a block does, as in backend/portable/match_group.h. In the other kernels a thread takes
// one output.
#include "backend/common/match.hpp"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/match_warp.cuh"
#include "backend/match.hpp"

namespace tercet::impl::cuda {
namespace {

constexpr int kSearchWarps = kMatchGroup / kWarp;

__global__ void __launch_bounds__(kThreads)
    find_norms(const uint4* __restrict__ rows, int count, int chunks, int* __restrict__ norms) {
  for (std::int64_t row = thread_number(); row < count; row += thread_total()) {
    norms[row] = squared_norm(rows, chunks, row);
  }
}

__global__ void __launch_bounds__(kMatchGroup, 3)
    search_by_warps(const uint4* __restrict__ queries, const uint4* __restrict__ candidates,
                    const int* __restrict__ norms, MatchPlan plan, Nearest* __restrict__ found) {
  for (int task = blockIdx.x * kSearchWarps + threadIdx.x / kWarp; task < plan.tiles * plan.parts;
       task += gridDim.x * kSearchWarps) {
    matching::search_task(queries, candidates, norms, plan.chunks, match_task(plan, task), found);
  }
}

template <bool is_float>
__global__ void __launch_bounds__(kMatchGroup, 4)
    search_by_blocks(const uint4* __restrict__ queries, const uint4* __restrict__ candidates,
                     const int* __restrict__ norms, MatchPlan plan, Nearest* __restrict__ found) {
  __shared__ MatchStage stage;
  for (int task = blockIdx.x; task < plan.tiles * plan.parts; task += gridDim.x) {
    search_tile(queries, candidates, norms, plan.chunks, match_task(plan, task), is_float,
                threadIdx.x, &stage, found);
  }
}

__global__ void __launch_bounds__(kThreads)
    merge_parts(const Nearest* __restrict__ found, int parts, int queries,
                Nearest* __restrict__ merged, int count) {
  for (std::int64_t at = thread_number(); at < count; at += thread_total()) {
    merged[at] = merge_parts_at(found, parts, queries, static_cast<int>(at));
  }
}

__global__ void __launch_bounds__(kThreads)
    choose_queries(const Nearest* nearest, const Nearest* reverse, MatchCriteria criteria,
                   bool* __restrict__ is_chosen, std::int64_t count) {
  for (std::int64_t query = thread_number(); query < count; query += thread_total()) {
    is_chosen[query] = has_match(nearest, reverse, criteria, query);
  }
}

__global__ void __launch_bounds__(kThreads)
    collect_matches(const Nearest* __restrict__ nearest, const std::int64_t* __restrict__ chosen,
                    MatchCriteria criteria, std::int64_t* __restrict__ pairs,
                    float* __restrict__ distance, std::int64_t count) {
  for (std::int64_t at = thread_number(); at < count; at += thread_total()) {
    write_match(nearest, criteria, chosen[at], pairs + 2 * at, distance + at);
  }
}

// It depends on what the kernel was compiled for, which may be older than the device.
bool has_tensor_cores(const Launch& launch) {
  const DeviceScope scope(queue_of(launch).device());
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, search_by_warps));
  return attributes.ptxVersion >= matching::kTensorArchitecture;
}

void search(Launch& launch, const View& queries, const View& candidates, const MatchPlan& plan,
            const View& found) {
  const int tasks = plan.tiles * plan.parts;
  const auto start = [&](auto kernel, std::int64_t blocks, const int* norms) {
    run(launch, {blocks, kMatchGroup}, kernel, queries.data<uint4>(), candidates.data<uint4>(),
        norms, plan, found.data<Nearest>());
  };
  if (queries.dtype == DType::float32) return start(search_by_blocks<true>, tasks, nullptr);

  int* norms = launch.scratch({plan.candidates}, DType::int32).data<int>();
  run(launch, grid_for(plan.candidates), find_norms, candidates.data<uint4>(), plan.candidates,
      plan.chunks, norms);
  if (plan.chunks <= matching::kMostChunks && has_tensor_cores(launch)) {
    start(search_by_warps, divide_up(tasks, kSearchWarps), norms);
  } else {
    start(search_by_blocks<false>, tasks, norms);
  }
}

struct Match final : MatchKernels {
  void find_nearest(Launch& launch, const View& queries, const View& candidates,
                    const View& nearest) const override {
    const MatchPlan plan = plan_match(queries, candidates, kMatchTile);
    search_in_parts(
        launch, plan, nearest,
        [&](const View& found) { search(launch, queries, candidates, plan, found); },
        [&](const View& found, int parts, const View& merged, int count) {
          run(launch, grid_for(count), merge_parts, found.data<Nearest>(), parts, plan.queries,
              merged.data<Nearest>(), count);
        });
  }

  void choose(Launch& launch, const View& nearest, const View& reverse,
              const MatchCriteria& criteria, const View& is_chosen) const override {
    run(launch, grid_for(is_chosen.size()), choose_queries, nearest.data<Nearest>(),
        reverse.data<Nearest>(), criteria, is_chosen.data<bool>(), is_chosen.size());
  }

  void collect(Launch& launch, const View& nearest, const View& chosen,
               const MatchCriteria& criteria, const View& pairs,
               const View& distance) const override {
    run(launch, grid_for(chosen.size()), collect_matches, nearest.data<Nearest>(),
        chosen.data<std::int64_t>(), criteria, pairs.data<std::int64_t>(), distance.data<float>(),
        chosen.size());
  }
};

}  // namespace

const MatchKernels& match_kernels() { return instance<Match>(); }

}  // namespace tercet::impl::cuda
