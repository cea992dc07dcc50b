#include "backend/sample.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/run.hpp"
#include "backend/portable/sample_plan.h"

namespace tercet::impl::opencl {

extern const char* const kSampleSource;

namespace {

// OpenCL has no way to cap a kernel's registers, so the kind of map is a constant too.
Program forward_program(DType dtype, int taps = 2, int map = kGridMap) {
  return {kSampleSource, define_element(dtype) + define("TAPS", taps) + define("MAP", map)};
}

struct Sample final : SampleKernels {
  void sample(Launch& launch, const View& images, const View& maps, const View& samples,
              const Sampling& sampling) const override {
    const TilePlan plan = plan_samples(images.shape[0], sampling);
    run(launch, forward_program(images.dtype, sampling.taps, sampling.map), "sample_points",
        Groups{plan.count}, images, maps, samples, sampling, plan);
  }

  void affine_grid(Launch& launch, const View& theta, const View& grid,
                   const StripPlan& plan) const override {
    run(launch, forward_program(grid.dtype), "fill_strips", Items{plan.count}, theta, grid, plan);
  }

  void invert_homographies(Launch& launch, const View& matrices,
                           const View& inverses) const override {
    const std::int64_t count = matrices.size() / 9;
    run(launch, forward_program(matrices.dtype), "invert_matrices", Items{count}, matrices,
        inverses, count);
  }
};

}  // namespace

const SampleKernels& sample_kernels() { return instance<Sample>(); }

}  // namespace tercet::impl::opencl
