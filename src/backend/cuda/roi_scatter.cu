// Bins add to tiles of sums in shared memory; see backend/portable/roi_scatter_plan.h.
#include "backend/common/roi_scatter.hpp"
#include "backend/cuda/overlap.cuh"
#include "backend/cuda/roi_backward.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/portable/roi_scatter_group.h"

namespace tercet::impl::cuda {
namespace {

template <class Group, class Real>
__global__ void __launch_bounds__(kThreads)
    place_lines(typename Group::Arrays arrays, RoiRule<Real> rule, RoiScatterPlan plan) {
  for (std::int64_t line = thread_number(); line < plan.line_count; line += thread_total()) {
    Group::place_line(arrays, rule, plan, line);
  }
}

template <class Group>
__global__ void __launch_bounds__(kThreads, 4)
    scatter_tiles(typename Group::Arrays arrays, RoiScatterPlan plan) {
  __shared__ typename Group::Shared shared;
  wait_for_earlier_kernels();
  for (std::int64_t task = blockIdx.x; task < plan.task_count; task += gridDim.x) {
    Group::scatter_tile(arrays, plan, task, &shared);
  }
}

template <class Real, bool is_pooled>
void scatter_with(Launch& launch, const RoiGradients& views, RoiRule<Real> rule) {
  constexpr int kSums = roi_scatter_sums(kScatterBytes, sizeof(Real));
  using Group = RoiScatterGroup<Real, is_pooled, kThreads, kSums>;
  const RoiScatter scatter = prepare_roi_scatter(launch, views, is_pooled, kThreads, kSums);
  const RoiScatterPlan& plan = scatter.plan;
  const typename Group::Arrays arrays{views.grad.data<Real>(),
                                      views.boxes.data<Real>(),
                                      is_pooled ? views.argmax.data<int>() : nullptr,
                                      views.result.data<void>(),
                                      scatter.reaches.data<RoiReach>(),
                                      scatter.lines.data<typename Group::Line>(),
                                      scatter.taps.data<RoiTap<Real>>()};
  run(launch, grid_for(plan.line_count), place_lines<Group, Real>, arrays, rule, plan);
  run_overlapped(launch, {plan.task_count}, scatter_tiles<Group>, arrays, plan);
}

}  // namespace

void scatter_roi_gradients(Launch& launch, const RoiGradients& arrays, const RoiOptions& options,
                           DType box_dtype, bool is_pooled) {
  visit_real_for(arrays.grad.dtype, [&]<class Real>() {
    const auto scatter = is_pooled ? scatter_with<Real, true> : scatter_with<Real, false>;
    scatter(launch, arrays, roi_rule<Real>(options, box_dtype));
  });
}

}  // namespace tercet::impl::cuda
