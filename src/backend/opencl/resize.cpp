#include "backend/common/resize.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/run.hpp"

namespace tercet::impl::opencl {

extern const char* const kResizeSource;

namespace {

template <class Work, class Plan>
void run_with_tables(Launch& launch, const ResizeTables& tables, const std::string& defines,
                     const char* kernel, Work work, const View& source, const View& target,
                     const Plan& plan) {
  // Narrow pixels share the tables' kernel, which need not be compiled again for each.
  run(launch, {kResizeSource, define_element(tables.weights.dtype)}, "resize_tables",
      Items{tables.plan.weights}, tables.firsts, tables.weights, tables.plan);
  run(launch, {kResizeSource, defines}, kernel, work, source, target, tables.firsts, tables.weights,
      plan);
}

struct Resize final : ResizeKernels {
  void resize(Launch& launch, const View& source, const View& target, const ResizeAxis& down,
              const ResizeAxis& across) const override {
    const ResizeTilePlan plan = plan_resize_tiles(source.shape[0], down, across);
    const char* from = source.dtype == target.dtype ? "" : " -D FROM_SUMS";
    run_with_tables(launch, {launch, source.dtype, down, across},
                    define_element(target.dtype) + from, "resize_tiles", Groups{plan.tiles}, source,
                    target, plan);
  }

  void sum_parts(Launch& launch, const View& source, const View& target,
                 const ResizeAxis& axis) const override {
    const ResizePartPlan plan = plan_resize_parts(target, axis);
    run_with_tables(launch, {launch, source.dtype, axis}, define_element(source.dtype),
                    "resize_parts", Items{plan.threads}, source, target, plan);
  }
};

}  // namespace

const ResizeKernels& resize_kernels() { return instance<Resize>(); }

}  // namespace tercet::impl::opencl
