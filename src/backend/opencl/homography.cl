// An item proposes one model, or scores one on a few pairs, which its neighbours read too. A group
// refines one model: its items are the lanes of the sums.
#include "backend/opencl/kernel.h"
#include "backend/portable/homography_refine.h"
#include "backend/portable/homography_sample.h"

KERNEL flag_pairs(IN(float, a), IN(float, b), Model model, OUT(uchar, flags), long count) {
  SEEK(a), SEEK(b), SEEK(flags);
  FOR_EACH_ITEM(row, count) flags[row] = flag_of_pair(&model, pair_of_points(a, b, row));
}

KERNEL gather_pairs(IN(float, a), IN(float, b), IN(long, rows), long row_count, ulong seed,
                    OUT(float, pairs), long count) {
  SEEK(a), SEEK(b), SEEK(rows), SEEK(pairs);
  FOR_EACH_ITEM(at, count) gather_pair(a, b, rows, row_count, seed, at, count, pairs);
}

KERNEL propose_models(IN(float, pairs), int count, Proposal proposal, OUT(Model, models),
                      int model_count) {
  SEEK(pairs), SEEK(models);
  FOR_EACH_ITEM(at, model_count) models[at] = propose_model(pairs, count, proposal, at);
}

KERNEL score_models(IN(float, pairs), int count, OUT(Model, models), int model_count, int tasks) {
  SEEK(pairs), SEEK(models);
  FOR_EACH_ITEM(task, tasks) {
    global Model* scored = models + (int)task % model_count;
    const Model model = without_score(scored);
    const int begin = (int)task / model_count * kScoredPairs;
    const Consensus found =
        consensus_of(&model, pairs, count, begin, min(begin + kScoredPairs, count));
    atomic_add(&scored->score, found.score);
    atomic_add(&scored->support, found.support);
  }
}

KERNEL pick_leaders(IN(Model, models), int count, OUT(Model, leaders), int leader_count) {
  SEEK(models), SEEK(leaders);
  FOR_EACH_ITEM(at, leader_count) leaders[at] = pick_leader(models, count, leader_count, at);
}

// There are only a few models, and a group for each.
KERNEL refine_models(IN(float, pairs), int count, float reach, OUT(Model, models)) {
  SEEK(pairs), SEEK(models);
  local float lanes[kSums * kSumPitch], totals[kSums];
  const Model model = without_score(models + get_group_id(0));
  FOR_EACH_IN_GROUP(lane, kSumLanes) sum_lane(&model, pairs, count, reach, lane, lanes);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  FOR_EACH_IN_GROUP(sum, kSums) totals[sum] = total_of(lanes, sum);
  SYNC();
  if (get_local_id(0) == 0) models[get_group_id(0)] = stepped(model, totals);
}
