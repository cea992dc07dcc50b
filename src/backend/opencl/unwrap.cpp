#include "backend/unwrap.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/run.hpp"
#include "backend/portable/window_plan.h"

namespace tercet::impl::opencl {

extern const char* const kUnwrapSource;

namespace {

Program unwrap_program(DType dtype) { return {kUnwrapSource, define_word("Word", dtype)}; }

struct Unwrap final : UnwrapKernels {
  void unwrap(Launch& launch, const View& images, const View& patches,
              const Tiling& tiling) const override {
    const WindowPlan plan = plan_windows(tiling, images.shape[0]);
    const std::int64_t items = unwrap_thread_count(plan);
    run(launch, unwrap_program(images.dtype), "unwrap_rows", Items{items}, images, patches, plan,
        items);
  }

  void unfold(Launch& launch, const View& images, const View& columns,
              const Tiling& tiling) const override {
    const Program program = unwrap_program(images.dtype);
    const UnfoldPlan plan = plan_unfold(tiling, images.shape[0], group_size(launch, program));
    run(launch, program, "unfold_windows", Groups{plan.group_count}, images, columns, plan);
  }
};

}  // namespace

const UnwrapKernels& unwrap_kernels() { return instance<Unwrap>(); }

}  // namespace tercet::impl::opencl
