#include "backend/opencl/roi_backward.hpp"

#include <algorithm>

#include "backend/common/roi_backward.hpp"
#include "backend/opencl/run.hpp"

namespace tercet::impl::opencl {

extern const char* const kRoiBackwardSource;

void gather_roi_gradients(Launch& launch, const RoiGradients& arrays, const RoiOptions& options) {
  const Program program{kRoiBackwardSource, define_element(arrays.grad.dtype)};
  const RoiGather gather = prepare_roi_gather(launch, arrays, group_size(launch, program));
  const RoiGatherPlan& plan = gather.plan;
  visit_real_for(arrays.grad.dtype, [&]<class Real>() {
    const auto step = [&](const char* kernel, auto work) {
      run(launch, program, kernel, work, arrays.grad, arrays.boxes, arrays.result, gather.marks,
          gather.extents, gather.owners, gather.partials, roi_rule<Real>(options), plan);
    };
    step("mark_all_tiles", Items{std::int64_t{plan.pieces} * kPieceTeam});
    if (plan.slots > 0) step("cut_tiles", Items{plan.tiles});
    step("gather_tiles", Groups{gather.gather_tasks()});
    if (plan.slots > 0)
      step("add_all_slices", Groups{std::min(gather.slice_tasks(), kEnoughGroups)});
  });
}

}  // namespace tercet::impl::opencl
