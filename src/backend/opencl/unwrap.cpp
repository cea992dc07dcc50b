#include "backend/opencl/kernels.hpp"
#include "backend/opencl/run.hpp"
#include "backend/portable/window_plan.h"

namespace tercet::impl::opencl {

extern const char* const kUnwrapSource;

namespace {

constexpr int kWindowsPerItem = 4;

Program unwrap_program(DType dtype) {
  return {kUnwrapSource, define_word("Word", dtype) + define("WINDOWS_PER_ITEM", kWindowsPerItem)};
}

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
    const WindowPlan plan = plan_windows(tiling, images.shape[0]);
    run(launch, unwrap_program(images.dtype), "unfold_windows",
        Items{divide_up(plan.planes * window_count(tiling), kWindowsPerItem)}, images, columns,
        plan);
  }
};

}  // namespace

const UnwrapKernels& unwrap_kernels() { return instance<Unwrap>(); }

}  // namespace tercet::impl::opencl
