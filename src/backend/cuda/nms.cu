// Boxes are compared side by side, and settled by one block; see backend/portable/nms_plan.h.
#include "backend/common/nms.hpp"
#include "backend/common/roi.hpp"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/portable/nms_group.h"

namespace tercet::impl::cuda {
namespace {

template <class Group, class Real>
__global__ void __launch_bounds__(kThreads)
    compare(typename Group::Arrays arrays, NmsRound round, Real threshold) {
  __shared__ typename Group::Box rivals[32];
  const std::int64_t tasks = nms_task_count(round, *arrays.kept_count, kThreads);
  for (std::int64_t task = blockIdx.x; task < tasks; task += gridDim.x) {
    Group::compare_boxes(arrays, round, threshold, task, rivals);
  }
}

template <class Group>
__global__ void __launch_bounds__(kThreads) settle(typename Group::Arrays arrays, NmsRound round) {
  __shared__ typename Group::Shared shared;
  Group::settle_round(arrays, round, &shared);
}

template <class Real>
void suppress(Launch& launch, const NmsViews& views, Real threshold) {
  using Group = NmsGroup<Real, kThreads>;
  const std::int64_t* classes = views.classes ? views.classes->data<std::int64_t>() : nullptr;
  const auto run_round = [&](NmsRound round, const View& is_dropped, const View& overlaps) {
    const typename Group::Arrays arrays{
        views.boxes.data<Real>(),         classes,
        views.order.data<std::int64_t>(), views.kept.data<std::int64_t>(),
        views.kept_count.data<int>(),     is_dropped.data<int>(),
        overlaps.data<std::uint32_t>()};
    run(launch, {std::min(most_nms_tasks(round, kThreads), kEnoughBlocks)}, compare<Group, Real>,
        arrays, round, threshold);
    run(launch, {1}, settle<Group>, arrays, round);
  };
  for_each_nms_round(launch, views, run_round);
}

struct Nms final : NmsKernels {
  void nms(Launch& launch, const NmsViews& views, double threshold) const override {
    visit_real_for(views.boxes.dtype,
                   [&]<class Real>() { suppress(launch, views, static_cast<Real>(threshold)); });
  }
};

}  // namespace

const NmsKernels& nms_kernels() { return instance<Nms>(); }

}  // namespace tercet::impl::cuda
