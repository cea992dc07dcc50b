#include "backend/common/sample_backward.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/run.hpp"

namespace tercet::impl::opencl {

extern const char* const kSampleBackwardSource;

namespace {

Program backward_program(DType dtype, int taps = 2) {
  return {kSampleBackwardSource, define_element(dtype) + define("TAPS", taps), kBackwardGroup};
}

struct SamplePasses {
  void survey_patches(std::int64_t groups, const BackwardWork& work) const {
    run(*launch, program, "survey_patches", Groups{groups}, work.grad, work.images, work.maps,
        work.grad_grid, work.ledger, work.sampling, work.plan);
  }

  void gather_tiles(std::int64_t groups, const BackwardWork& work, bool is_late) const {
    run(*launch, program, "gather_tiles", Groups{groups}, work.grad, work.maps, work.ledger,
        work.lists, work.parts, work.grad_images, work.sampling, work.plan, is_late ? 1 : 0);
  }

  void sort_blocks(std::int64_t groups, const BackwardWork& work, bool is_counting) const {
    run(*launch, program, "sort_blocks", Groups{groups}, work.maps, work.ledger, work.lists,
        work.sampling, work.plan, is_counting ? 1 : 0);
  }

  void place_bins(std::int64_t groups, const BackwardWork& work) const {
    run(*launch, program, "place_bins", Groups{groups}, work.ledger, work.lists, work.plan);
  }

  void add_slices(std::int64_t groups, const BackwardWork& work) const {
    run(*launch, program, "add_slices", Groups{groups}, work.ledger, work.lists, work.parts,
        work.grad_images, work.sampling, work.plan);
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
