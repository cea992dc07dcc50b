#include "backend/unwrap.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/rearrange.hpp"
#include "backend/opencl/run.hpp"
#include "backend/portable/unwrap_plan.h"

namespace tercet::impl::opencl {

extern const char* const kUnwrapSource;

namespace {

Program unwrap_program(DType dtype) { return {kUnwrapSource, define_word("Word", dtype)}; }

bool copy_staged(Launch& launch, const View& images, const View& result, const Tiling& tiling,
                 Inner inner) {
  const auto plan = plan_window_copy(images, result, tiling, inner, rearrange_group(launch));
  if (plan) rearrange(launch, images, result, *plan);
  return plan.has_value();
}

struct Unwrap final : UnwrapKernels {
  void unwrap(Launch& launch, const View& images, const View& patches,
              const Tiling& tiling) const override {
    if (copy_staged(launch, images, patches, tiling, Inner::taps)) return;
    const UnwrapPlan plan = plan_unwrap(tiling, images.shape[0]);
    run(launch, unwrap_program(images.dtype), "unwrap_direct", Items{plan.threads}, images, patches,
        plan);
  }

  void unfold(Launch& launch, const View& images, const View& columns,
              const Tiling& tiling) const override {
    if (copy_staged(launch, images, columns, tiling, Inner::windows)) return;
    const Program program = unwrap_program(images.dtype);
    const UnfoldPlan plan = plan_unfold(tiling, images.shape[0], columns.offset,
                                        size_of(images.dtype), group_size(launch, program));
    run(launch, program, "unfold_direct", Groups{plan.groups}, images, columns, plan);
  }

  bool copy_pixel_windows(Launch& launch, const View& pixels, const View& result,
                          const Tiling& tiling, Inner inner) const override {
    return copy_staged(launch, pixels, result, tiling, inner);
  }
};

}  // namespace

const UnwrapKernels& unwrap_kernels() { return instance<Unwrap>(); }

}  // namespace tercet::impl::opencl
