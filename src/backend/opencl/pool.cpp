#include "backend/pool.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/run.hpp"
#include "backend/portable/window_plan.h"

namespace tercet::impl::opencl {

extern const char* const kPoolSource;

namespace {

struct Pool final : PoolKernels {
  void max_pool(Launch& launch, const View& images, const View& values,
                const std::optional<View>& indices, const Tiling& tiling) const override {
    const int side = tiling.rows.size;
    const bool is_unrolled = side == tiling.columns.size && (side == 2 || side == 3);
    const Program program{kPoolSource,
                          define_element(images.dtype) + define("SIDE", is_unrolled ? side : 0)};
    const View index_view = indices.value_or(View{});
    const int index_size = indices ? static_cast<int>(size_of(indices->dtype)) : 0;
    const WindowPlan plan = plan_windows(tiling, images.shape[0]);
    const int planes_per_item = pooled_planes_per_thread(plan);
    const std::int64_t items = pool_thread_count(plan, planes_per_item);
    run(launch, program, "max_pool_windows", Items{items}, images, values, index_view, index_size,
        plan, planes_per_item, items);
  }
};

}  // namespace

const PoolKernels& pool_kernels() { return instance<Pool>(); }

}  // namespace tercet::impl::opencl
