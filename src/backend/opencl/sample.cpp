#include "backend/sample.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/run.hpp"
#include "backend/portable/sample_plan.h"

namespace tercet::impl::opencl {

extern const char* const kSampleSource;

namespace {

constexpr int kAffineRows = 8;

Program forward_program(DType dtype, int channels = 1) {
  return {kSampleSource, define_element(dtype) + define("IN_FLIGHT", channels_in_flight(channels)) +
                             define("AFFINE_ROWS", kAffineRows)};
}

struct Sample final : SampleKernels {
  void grid_sample(Launch& launch, const View& images, const View& grid, const View& samples,
                   const Sampling& sampling) const override {
    const TilePlan plan = plan_samples(images.shape[0], sampling);
    run(launch, forward_program(images.dtype, sampling.channels), "sample_points",
        Groups{plan.count}, images, grid, samples, sampling, plan);
  }

  void affine_grid(Launch& launch, const View& theta, const View& grid,
                   bool align_corners) const override {
    const std::int64_t bands = divide_up(grid.shape[1], kAffineRows);
    const std::int64_t items = grid.shape[0] * bands * grid.shape[2];
    run(launch, forward_program(grid.dtype), "fill_affine_grid", Items{items}, theta, grid,
        static_cast<int>(grid.shape[1]), divider_of(grid.shape[2]), divider_of(bands), items,
        align_corners ? 1 : 0);
  }
};

}  // namespace

const SampleKernels& sample_kernels() { return instance<Sample>(); }

}  // namespace tercet::impl::opencl
