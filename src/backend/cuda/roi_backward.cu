// Tiles of pixels gather from the boxes that touch them; see backend/portable/roi_backward_plan.h.
#include "backend/cuda/roi_backward.cuh"

#include "backend/common/roi_backward.hpp"
#include "backend/cuda/overlap.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/portable/roi_backward_group.h"

namespace tercet::impl::cuda {
namespace {

template <class Group, class Real>
__global__ void __launch_bounds__(kThreads)
    mark_all_tiles(typename Group::Arrays arrays, RoiRule<Real> rule, RoiGatherPlan plan) {
  const std::int64_t items = std::int64_t{plan.pieces} * kPieceTeam;
  for (std::int64_t item = thread_number(); item < items; item += thread_total()) {
    Group::mark_tiles(arrays, rule, plan, item);
  }
}

template <class Group>
__global__ void __launch_bounds__(kThreads)
    cut_tiles(typename Group::Arrays arrays, RoiGatherPlan plan) {
  wait_for_earlier_kernels();
  for (std::int64_t tile = thread_number(); tile < plan.tiles; tile += thread_total()) {
    Group::cut_tile(arrays, plan, tile);
  }
}

template <class Group, class Real>
__global__ void __launch_bounds__(kThreads, sizeof(Real) == 4 ? 3 : 2)
    gather_tiles(typename Group::Arrays arrays, RoiRule<Real> rule, RoiGatherPlan plan) {
  __shared__ typename Group::Shared shared;
  wait_for_earlier_kernels();
  const std::int64_t tasks = Group::gather_task_count(arrays, plan);
  for (std::int64_t task = blockIdx.x; task < tasks; task += gridDim.x) {
    Group::gather_tile(arrays, rule, plan, task, &shared);
  }
}

template <class Group>
__global__ void __launch_bounds__(kThreads)
    add_all_slices(typename Group::Arrays arrays, RoiGatherPlan plan) {
  wait_for_earlier_kernels();
  const std::int64_t tasks = std::int64_t{arrays.totals->slots} * plan.shape.channels;
  for (std::int64_t task = blockIdx.x; task < tasks; task += gridDim.x) {
    Group::add_slices(arrays, plan, task);
  }
}

template <class Real>
void gather_with(Launch& launch, const RoiGradients& views, RoiRule<Real> rule) {
  using Group = RoiBackwardGroup<Real, kThreads>;
  const RoiGather gather = prepare_roi_gather(launch, views, kThreads);
  const RoiGatherPlan& plan = gather.plan;
  RoiTotals* totals = gather.marks.data<RoiTotals>();
  const typename Group::Arrays arrays{views.grad.data<Real>(),
                                      views.boxes.data<Real>(),
                                      views.result.data<void>(),
                                      totals,
                                      reinterpret_cast<RoiTile*>(totals + 1),
                                      gather.extents.data<RoiPatch>(),
                                      gather.owners.data<std::int64_t>(),
                                      gather.partials.data<Real>()};
  run(launch, grid_for(std::int64_t{plan.pieces} * kPieceTeam), mark_all_tiles<Group, Real>, arrays,
      rule, plan);
  if (plan.slots > 0) run_overlapped(launch, grid_for(plan.tiles), cut_tiles<Group>, arrays, plan);
  run_overlapped(launch, {gather.gather_tasks()}, gather_tiles<Group, Real>, arrays, rule, plan);
  if (plan.slots > 0) {
    run_overlapped(launch, {std::min(gather.slice_tasks(), kEnoughBlocks)}, add_all_slices<Group>,
                   arrays, plan);
  }
}

}  // namespace

void gather_roi_gradients(Launch& launch, const RoiGradients& arrays, const RoiOptions& options) {
  visit_real_for(arrays.grad.dtype,
                 [&]<class Real>() { gather_with(launch, arrays, roi_rule<Real>(options)); });
}

}  // namespace tercet::impl::cuda
