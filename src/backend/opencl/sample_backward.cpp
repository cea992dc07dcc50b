#include <algorithm>

#include "backend/common/sample.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/run.hpp"
#include "backend/sample_backward.hpp"

namespace tercet::impl::opencl {

extern const char* const kSampleBackwardSource;

namespace {

constexpr int kGatheredChannels = 8;

void run_slab(Launch& launch, const BackwardSlab& slab, const Sampling& sampling) {
  const Program program{kSampleBackwardSource, define_element(slab.images.dtype) +
                                                   define("CHANNEL_GROUP", kGatheredChannels)};
  const TilePlan by_point = plan_tiles(slab.batch, 1, sampling.grid_height, sampling.grid_width, 1);
  run(launch, program, "gather_grid_gradient", Groups{by_point.count}, slab.grad, slab.images,
      slab.grid, slab.grad_grid, slab.starts, sampling, by_point);

  accumulate(launch, slab.starts);
  const std::int64_t total = slab.batch * by_point.size, cells = slab.starts.size() - 1;
  run(launch, program, "fill_lists", Items{total}, slab.grid, slab.starts, slab.points, sampling,
      divider_of(by_point.size), total);
  run(launch, program, "sort_lists", Items{cells}, slab.starts, slab.points, cells);

  const auto gather = [&](const char* kernel, std::int64_t groups, const auto&... more) {
    run(launch, program, kernel, Groups{groups}, slab.grad, slab.grid, slab.starts, slab.points,
        slab.grad_images, slab.crowded, slab.crowded_count, sampling, more...);
  };
  const auto groups = static_cast<int>(divide_up(sampling.channels, kGatheredChannels));
  const TilePlan by_pixel = plan_tiles(slab.batch, groups, sampling.height, sampling.width, 1);
  gather("gather_pixels", by_pixel.count, by_pixel);
  gather("gather_crowded_pixels",
         std::min(slab.crowded.size() * sampling.channels, kEnoughGroups / 4));
}

struct SampleBackward final : SampleBackwardKernels {
  void grid_sample_backward(Launch& launch, const View& grad, const View& images, const View& grid,
                            const View& grad_images, const View& grad_grid,
                            const Sampling& sampling) const override {
    for_each_slab(launch, grad, images, grid, grad_images, grad_grid, sampling,
                  [&](const BackwardSlab& slab) { run_slab(launch, slab, sampling); });
  }
};

}  // namespace

const SampleBackwardKernels& sample_backward_kernels() { return instance<SampleBackward>(); }

}  // namespace tercet::impl::opencl
