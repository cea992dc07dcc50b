// A thread proposes one model, or scores one on a few pairs, which its whole warp reads at once. A
// block refines one model: its threads are the lanes of the sums.
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/homography.hpp"
#include "backend/portable/homography_refine.h"
#include "backend/portable/homography_sample.h"

namespace tercet::impl::cuda {
namespace {

__global__ void __launch_bounds__(kThreads)
    flag_rows(const float* a, const float* b, Model model, bool* flags, std::int64_t count) {
  for (std::int64_t row = thread_number(); row < count; row += thread_total()) {
    flags[row] = flag_of_pair(&model, pair_of_points(a, b, row));
  }
}

__global__ void __launch_bounds__(kThreads)
    gather_pairs(const float* a, const float* b, const std::int64_t* rows, std::int64_t row_count,
                 std::uint64_t seed, float* pairs, std::int64_t count) {
  for (std::int64_t at = thread_number(); at < count; at += thread_total()) {
    gather_pair(a, b, rows, row_count, seed, at, count, pairs);
  }
}

__global__ void __launch_bounds__(kThreads)
    propose_models(const float* __restrict__ pairs, int count, Proposal proposal, Model* models,
                   int model_count) {
  for (int at = thread_number(); at < model_count; at += thread_total()) {
    models[at] = propose_model(pairs, count, proposal, at);
  }
}

__global__ void __launch_bounds__(kThreads)
    score_models(const float* __restrict__ pairs, int count, Model* models, int model_count,
                 int tasks) {
  for (int task = thread_number(); task < tasks; task += thread_total()) {
    Model* scored = models + task % model_count;
    const Model model = without_score(scored);
    const int begin = task / model_count * kScoredPairs;
    const Consensus found =
        consensus_of(&model, pairs, count, begin, min(begin + kScoredPairs, count));
    atomicAdd(&scored->score, found.score);
    atomicAdd(&scored->support, found.support);
  }
}

__global__ void __launch_bounds__(kThreads)
    pick_leaders(const Model* __restrict__ models, int count, Model* leaders, int leader_count) {
  for (int at = thread_number(); at < leader_count; at += thread_total()) {
    leaders[at] = pick_leader(models, count, leader_count, at);
  }
}

// There are only a few models, and a block for each.
__global__ void __launch_bounds__(kSumLanes)
    refine_models(const float* __restrict__ pairs, int count, float reach, Model* models) {
  __shared__ float lanes[kSums * int{kSumPitch}], totals[kSums];
  const Model model = without_score(models + blockIdx.x);
  sum_lane(&model, pairs, count, reach, threadIdx.x, lanes);
  __syncthreads();
  if (threadIdx.x < kSums) totals[threadIdx.x] = total_of(lanes, threadIdx.x);
  __syncthreads();
  if (threadIdx.x == 0) models[blockIdx.x] = stepped(model, totals);
}

struct Homography final : HomographyKernels {
  void flag_pairs(Launch& launch, const View& a, const View& b, const Model& model,
                  const View& flags) const override {
    run(launch, grid_for(flags.size()), flag_rows, a.data<float>(), b.data<float>(), model,
        flags.data<bool>(), flags.size());
  }

  void gather(Launch& launch, const View& a, const View& b, const View& rows, std::uint64_t seed,
              const View& pairs) const override {
    run(launch, grid_for(pairs.shape[1]), gather_pairs, a.data<float>(), b.data<float>(),
        rows.data<std::int64_t>(), rows.size(), seed, pairs.data<float>(), pairs.shape[1]);
  }

  void propose(Launch& launch, const View& pairs, const Proposal& proposal,
               const View& models) const override {
    run(launch, grid_for(models.shape[0]), propose_models, pairs.data<float>(), pairs.shape[1],
        proposal, models.data<Model>(), models.shape[0]);
  }

  void score(Launch& launch, const View& pairs, const View& models) const override {
    const std::int64_t tasks = models.shape[0] * divide_up(pairs.shape[1], kScoredPairs);
    run(launch, grid_for(tasks), score_models, pairs.data<float>(), pairs.shape[1],
        models.data<Model>(), models.shape[0], tasks);
  }

  void pick(Launch& launch, const View& models, const View& leaders) const override {
    run(launch, grid_for(leaders.shape[0]), pick_leaders, models.data<Model>(), models.shape[0],
        leaders.data<Model>(), leaders.shape[0]);
  }

  void refine(Launch& launch, const View& pairs, float reach, const View& models) const override {
    run(launch, {models.shape[0], kSumLanes}, refine_models, pairs.data<float>(), pairs.shape[1],
        reach, models.data<Model>());
  }
};

}  // namespace

const HomographyKernels& homography_kernels() { return instance<Homography>(); }

}  // namespace tercet::impl::cuda
