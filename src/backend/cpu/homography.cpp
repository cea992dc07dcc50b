// Threads share out the models. Scoring and refining run along the pairs, whose coordinates lie in
// rows of their own, so the compiler turns the portable formulas into vector code as they stand.
#define HWY_TARGET_INCLUDE "backend/cpu/homography.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <array>

#include "backend/cpu/kernels-inl.hpp"
#include "backend/homography.hpp"
#include "backend/portable/homography_refine.h"
#include "backend/portable/homography_sample.h"

HWY_BEFORE_NAMESPACE();
namespace tercet::impl::cpu::HWY_NAMESPACE {
namespace {

template <class Body>
void for_each_item(std::int64_t count, std::int64_t cost, const Body& body) {
  parallel_for(count, cost, [&](std::int64_t begin, std::int64_t end) {
    for (auto at = static_cast<int>(begin); at < end; ++at) body(at);
  });
}

Model refined(const Model* from, const float* pairs, int count, float reach) {
  const Model model = without_score(from);
  std::array<float, kSums* int{kSumPitch}> lanes{};
  for (int first = 0; first < count; first += kSumLanes) {
    const int used = std::min<int>(count - first, kSumLanes);
    for (int lane = 0; lane < used; ++lane) {
      add_pair(&model, pair_at(pairs + first, count, lane), reach, &lanes[lane], kSumPitch);
    }
  }
  std::array<float, kSums> totals;
  for (int sum = 0; sum < kSums; ++sum) totals[sum] = total_of(lanes.data(), sum);
  return stepped(model, totals.data());
}

struct Homography final : HomographyKernels {
  void flag_pairs(Launch& /*launch*/, const View& a, const View& b, const Model& model,
                  const View& flags) const override {
    const float *from = a.data<float>(), *to = b.data<float>();
    bool* results = flags.data<bool>();
    for_each_item(flags.size(), 32, [&](int row) {
      results[row] = flag_of_pair(&model, pair_of_points(from, to, row));
    });
  }

  void gather(Launch& /*launch*/, const View& a, const View& b, const View& rows,
              std::uint64_t seed, const View& pairs) const override {
    const float *from = a.data<float>(), *to = b.data<float>();
    const std::int64_t* list = rows.data<std::int64_t>();
    auto* target = pairs.data<float>();
    for_each_item(pairs.shape[1], 32, [&](int at) {
      gather_pair(from, to, list, rows.shape[0], seed, at, pairs.shape[1], target);
    });
  }

  void propose(Launch& /*launch*/, const View& pairs, const Proposal& proposal,
               const View& models) const override {
    for_each_item(models.shape[0], 1024, [&](int at) {
      models.data<Model>()[at] = propose_model(pairs.data<float>(), pairs.shape[1], proposal, at);
    });
  }

  void score(Launch& /*launch*/, const View& pairs, const View& models) const override {
    const auto count = static_cast<int>(pairs.shape[1]);
    for_each_item(models.shape[0], pairs.bytes() / 2, [&](int at) {
      Model& model = models.data<Model>()[at];
      const Consensus found = consensus_of(&model, pairs.data<float>(), count, 0, count);
      model.score += found.score;
      model.support += found.support;
    });
  }

  void pick(Launch& /*launch*/, const View& models, const View& leaders) const override {
    const auto count = static_cast<int>(leaders.shape[0]);
    for (int at = 0; at < count; ++at) {
      leaders.data<Model>()[at] = pick_leader(models.data<Model>(), models.shape[0], count, at);
    }
  }

  void refine(Launch& /*launch*/, const View& pairs, float reach,
              const View& models) const override {
    for_each_item(models.shape[0], 2 * pairs.bytes(), [&](int at) {
      Model& model = models.data<Model>()[at];
      model = refined(&model, pairs.data<float>(), pairs.shape[1], reach);
    });
  }
};

}  // namespace

const HomographyKernels& homography_kernels() { return instance<Homography>(); }

}  // namespace tercet::impl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
