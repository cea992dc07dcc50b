#include "backend/opencl/pool.hpp"

#include "backend/opencl/kernels.hpp"
#include "backend/opencl/run.hpp"
#include "backend/pool.hpp"
#include "backend/portable/pool_plan.h"

namespace tercet::impl::opencl {

extern const char* const kPoolSource;
extern const char* const kPoolBackwardSource;

namespace {

std::string define_pooling(DType dtype, int form, bool averages) {
  return define_element(dtype) + define("FORM", form) + define("AVERAGES", averages ? 1 : 0);
}

struct Pool final : PoolKernels {
  void max_pool(Launch& launch, const View& images, const View& values,
                const std::optional<View>& indices, const Tiling& tiling) const override {
    pool(launch, images, values, indices, tiling, nullptr);
  }
};

}  // namespace

void pool(Launch& launch, const View& images, const View& values,
          const std::optional<View>& indices, const Tiling& tiling, const Tiling* counted) {
  // Each unrolled form is one more program to compile, which the rarer dtypes do not repay.
  const bool unrolls = is_pixel(images.dtype) && images.dtype != DType::float64;
  const int form = unrolls ? unrolled_form(tiling) : 0;
  const Program program{kPoolSource, define_pooling(images.dtype, form, counted != nullptr)};
  const View index_view = indices.value_or(View{});
  const int index_size = indices ? static_cast<int>(size_of(indices->dtype)) : 0;
  const int group = group_size(launch, program);
  const PoolPlan plan =
      plan_pool(tiling, counted != nullptr ? *counted : tiling, images.shape[0], group);
  if (plan.team_shift == 0) {
    return run(launch, program, "pool_strips", Items{plan.strips.threads}, images, values,
               index_view, index_size, plan);
  }
  const std::int64_t count = plan.by_parts.divisor;
  const View parts =
      count > 1 ? launch.scratch({plan.window_total, count, 2}, DType::int64) : View{};
  const auto start = [&](std::int64_t groups, int is_merging) {
    run(launch, program, "pool_teams", Groups{groups}, images, values, index_view, index_size,
        parts, plan, is_merging, groups);
  };
  start(team_groups(plan, count, group), 0);
  if (count > 1) start(team_groups(plan, 1, group), 1);
}

void spread(Launch& launch, const View& grads, const View* indices, const View& images,
            const Tiling& tiling, const Tiling& counted) {
  const bool averages = indices == nullptr;
  const Program program{
      kPoolBackwardSource,
      define_pooling(grads.dtype, unrolled_form(tiling), averages) +
          define("INDEX", averages ? "int" : integer_as_wide_as(indices->dtype, true))};
  const SpreadPlan plan = plan_spread(tiling, counted, images.shape[0]);
  run(launch, program, "spread_strips", Items{plan.strips.threads}, grads,
      averages ? View{} : *indices, images, plan);
}

const PoolKernels& pool_kernels() { return instance<Pool>(); }

}  // namespace tercet::impl::opencl
