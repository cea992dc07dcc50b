#include "backend/sample_backward.hpp"
#include "backend/common/sample.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/run.hpp"

namespace tercet::impl::opencl {

extern const char* const kSampleBackwardSource;

namespace {

Program backward_program(DType dtype, int taps = 2) {
  return {kSampleBackwardSource, define_element(dtype) + define("TAPS", taps)};
}

struct SamplePasses {
  void derive_points(const BackwardWork& work, const TilePlan& tiles) const {
    run(*launch, program, "derive_points", Groups{tiles.count}, work.grad, work.images, work.maps,
        work.grad_grid, work.sampling, tiles);
  }

  void link_points(const BackwardWork& work, const LinkPass& pass) const {
    run(*launch, program, "link_chains", Items{pass.threads}, work.maps, work.chains, work.sampling,
        work.plan, pass);
  }

  void gather_pixels(std::int64_t groups, const BackwardWork& work, const PixelPlan& tiles,
                     bool is_repeat) const {
    run(*launch, program, "gather_pixels", Groups{groups}, work.grad, work.maps, work.chains,
        work.tallies, work.grad_images, work.sampling, work.plan, tiles, is_repeat ? 1 : 0);
  }

  void number_cells(std::int64_t groups, const BackwardWork& work) const {
    run(*launch, program, "number_cells", Groups{groups}, work.chains, work.tallies,
        work.tallies.size(), work.sampling, work.plan);
  }

  void tally_runs(std::int64_t groups, const BackwardWork& work, bool is_adding) const {
    run(*launch, program, "tally_runs", Groups{groups}, work.grad, work.maps, work.chains,
        work.tallies, work.sampling, work.plan, is_adding ? 1 : 0);
  }

  const Launch* launch;
  Program program;
};

struct SampleBackward final : SampleBackwardKernels {
  void sample_backward(Launch& launch, const SampleGradients& views,
                       const Sampling& sampling) const override {
    run_backward(launch, views, sampling,
                 SamplePasses{&launch, backward_program(views.grad.dtype, sampling.taps)});
  }

  void sum_strips(Launch& launch, const View& grad, const View& parts,
                  const StripPlan& plan) const override {
    run(launch, backward_program(grad.dtype), "sum_strips", Items{plan.count}, grad, parts, plan);
  }
};

}  // namespace

const SampleBackwardKernels& sample_backward_kernels() { return instance<SampleBackward>(); }

}  // namespace tercet::impl::opencl
