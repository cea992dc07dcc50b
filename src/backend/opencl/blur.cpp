#include "backend/blur.hpp"
#include "backend/common/blur.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/run.hpp"

namespace tercet::impl::opencl {

extern const char* const kBlurSource;

namespace {

void blur_in_two_passes(Launch& launch, const Program& program, const View& source,
                        const View& target, std::span<const double> weights) {
  const View stored = upload_weights(launch, weights, real_for(source.dtype));
  const View between = launch.scratch(source.shape, real_for(source.dtype));
  const int channels = blurred_channels(source);
  run(launch, program, "blur_down", Items{source.size()}, source, between, stored,
      radius_of(weights), source.size(), divider_of(source.shape[2] * channels),
      divider_of(source.shape[1]));
  run(launch, program, "blur_across", Items{source.size()}, between, target, stored,
      radius_of(weights), source.size(), divider_of(channels), divider_of(source.shape[2]));
}

struct Blur final : BlurKernels {
  void blur(Launch& launch, const View& source, const View& target,
            std::span<const double> weights) const override {
    const int group = group_size(launch, {kBlurSource});
    const int reach = tile_reach(source, weights, group);
    const Program program{kBlurSource, define_element(source.dtype) + define("REACH", reach)};
    if (reach == 0) return blur_in_two_passes(launch, program, source, target, weights);
    const BlurPlan plan = plan_blur(source, weights, reach, group, has_packed_rows(target, 4));
    run(launch, program, "blur_tiles", Groups{plan.tile_count}, source, target, plan);
  }
};

}  // namespace

const BlurKernels& blur_kernels() { return instance<Blur>(); }

}  // namespace tercet::impl::opencl
