#include "backend/opencl/pool.hpp"

#include "backend/common/pool.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/run.hpp"
#include "backend/pool.hpp"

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
  const bool averages = counted != nullptr;
  const int form = is_unrolled(images.dtype) ? forward_form(tiling) : 0;
  const View index_view = indices.value_or(View{});
  const int index_size = indices ? static_cast<int>(size_of(indices->dtype)) : 0;
  const Program program{
      kPoolSource, define_pooling(images.dtype, form, averages) + define("INDEX_SIZE", index_size)};
  const int group = group_size(launch, program);
  const PoolPlan plan = plan_pool(tiling, averages ? *counted : tiling, images.shape[0],
                                  channels_of(images), averages, form, group);
  if (plan.team_shift == 0) {
    return run(launch, program, "pool_strips", Items{plan.strips.threads}, images, values,
               index_view, plan);
  }
  const std::int64_t count = part_count(plan);
  const View parts = count > 1 ? launch.scratch({plan.outputs, count, 2}, DType::int64) : View{};
  const auto start = [&](int is_merging) {
    const std::int64_t groups = team_groups(plan, is_merging != 0, group);
    run(launch, program, "pool_teams", Groups{groups}, images, values, index_view, parts, plan,
        is_merging, groups);
  };
  start(0);
  if (count > 1) start(1);
}

void spread(Launch& launch, const View& grads, const View* indices, const View& images,
            const Tiling& tiling, const Tiling& counted) {
  const bool averages = indices == nullptr;
  const int form = is_unrolled(grads.dtype) ? unrolled_form(tiling) : 0;
  const Program program{
      kPoolBackwardSource,
      define_pooling(grads.dtype, form, averages) +
          define("INDEX", averages ? "int" : integer_as_wide_as(indices->dtype, true))};
  const SpreadPlan plan = plan_spread(tiling, counted, images.shape[0], channels_of(images), form);
  run(launch, program, "spread_strips", Items{plan.strips.threads}, grads,
      averages ? View{} : *indices, images, plan);
}

const PoolKernels& pool_kernels() { return instance<Pool>(); }

}  // namespace tercet::impl::opencl
