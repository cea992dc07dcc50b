#include "backend/common/sample_forward.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/run.hpp"

namespace tercet::impl::opencl {

extern const char* const kSampleSource;

namespace {

// OpenCL has no way to cap a kernel's registers, so the kind of map is a constant too.
Program forward_program(DType dtype, int taps = 2, int map = kGridMap,
                        bool is_interleaved = false) {
  return {kSampleSource, define_element(dtype) + define("TAPS", taps) + define("MAP", map) +
                             define("IS_INTERLEAVED", is_interleaved ? 1 : 0)};
}

void start_sampling(Launch& launch, const View& images, const View& maps, const View& samples,
                    const Sampling& sampling, bool is_interleaved) {
  const Program program =
      forward_program(images.dtype, sampling.taps, sampling.map, is_interleaved);
  const SamplePlan whole = (is_interleaved ? plan_for_pixels : plan_for_planes)(images, sampling);
  for_each_launch(whole, maps, [&](const SamplePlan& plan, std::int64_t groups) {
    run(launch, program, "sample_points", Groups{groups}, images, maps, samples, sampling, plan);
  });
}

struct Sample final : SampleKernels {
  void sample(Launch& launch, const View& images, const View& maps, const View& samples,
              const Sampling& sampling) const override {
    start_sampling(launch, images, maps, samples, sampling, /*is_interleaved=*/false);
  }

  void sample_pixels(Launch& launch, const View& images, const View& maps, const View& samples,
                     const Sampling& sampling) const override {
    start_sampling(launch, images, maps, samples, sampling, /*is_interleaved=*/true);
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
