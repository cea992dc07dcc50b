#include "backend/common/resize.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/run.hpp"

namespace tercet::impl::opencl {

extern const char* const kResizeSource;
extern const char* const kResizePickSource;

namespace {

Program program_for(const View& source, const View& target) {
  if (source.dtype == target.dtype) return {kResizeSource, define_element(source.dtype)};
  if (source.dtype == real_for(target.dtype)) {
    return {kResizeSource, define_element(target.dtype) + " -D FROM_SUMS"};
  }
  return {kResizeSource, define_element(source.dtype) + " -D TO_SUMS"};
}

struct Resize final : ResizeKernels {
  void resize(Launch& launch, const View& source, const View& target, const ResizeAxis& down,
              const ResizeAxis& across) const override {
    const ResizeTilePlan plan = plan_resize_tiles(source, target, down, across);
    run(launch, program_for(source, target), "resize_tiles", Groups{plan.tiles}, source, target,
        plan);
  }

  void pick(Launch& launch, const View& source, const View& target, const ResizeAxis& down,
            const ResizeAxis& across) const override {
    View from = source, to = target;
    widen_words(from, to);
    const ResizePickPlan plan = plan_resize_picks(to, down, across);
    run(launch, {kResizePickSource, define_word("Word", from.dtype)}, "pick_tiles",
        Groups{plan.tiles}, from, to, plan);
  }

  void sum_bands(Launch& launch, const View& source, const View& target, const ResizeAxis& axis,
                 int runs) const override {
    const Program program = program_for(source, target);
    const ResizeSumPlan plan = plan_resize_sums(target, axis, runs, group_size(launch, program));
    run(launch, program, "sum_long_bands", Groups{plan.tasks}, source, target, plan);
  }
};

}  // namespace

const ResizeKernels& resize_kernels() { return instance<Resize>(); }

}  // namespace tercet::impl::opencl
