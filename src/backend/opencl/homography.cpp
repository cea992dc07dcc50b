#include "backend/homography.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/run.hpp"

namespace tercet::impl::opencl {

extern const char* const kHomographySource;

namespace {

Program program() { return {kHomographySource, "", 128}; }

int extent(const View& view, int axis) { return static_cast<int>(view.shape[axis]); }

struct Homography final : HomographyKernels {
  void flag_pairs(Launch& launch, const View& a, const View& b, const Model& model,
                  const View& flags) const override {
    run(launch, program(), "flag_pairs", Items{flags.size()}, a, b, model, flags, flags.size());
  }

  void gather(Launch& launch, const View& a, const View& b, const View& rows, std::uint64_t seed,
              const View& pairs) const override {
    run(launch, program(), "gather_pairs", Items{pairs.shape[1]}, a, b, rows, rows.size(), seed,
        pairs, pairs.shape[1]);
  }

  void propose(Launch& launch, const View& pairs, const Proposal& proposal,
               const View& models) const override {
    run(launch, program(), "propose_models", Items{models.shape[0]}, pairs, extent(pairs, 1),
        proposal, models, extent(models, 0));
  }

  void score(Launch& launch, const View& pairs, const View& models) const override {
    const auto tasks = static_cast<int>(models.shape[0] * divide_up(pairs.shape[1], kScoredPairs));
    run(launch, program(), "score_models", Items{tasks}, pairs, extent(pairs, 1), models,
        extent(models, 0), tasks);
  }

  void pick(Launch& launch, const View& models, const View& leaders) const override {
    run(launch, program(), "pick_leaders", Items{leaders.shape[0]}, models, extent(models, 0),
        leaders, extent(leaders, 0));
  }

  void refine(Launch& launch, const View& pairs, float reach, const View& models) const override {
    run(launch, program(), "refine_models", Groups{models.shape[0]}, pairs, extent(pairs, 1), reach,
        models);
  }
};

}  // namespace

const HomographyKernels& homography_kernels() { return instance<Homography>(); }

}  // namespace tercet::impl::opencl
