// A block takes a tile of one box's bins and channels; see backend/portable/roi_pool_group.h. For a
// few large planes, see backend/portable/roi_planar_group.h.
#include "backend/common/roi_claim.hpp"
#include "backend/common/roi_forward.hpp"
#include "backend/cuda/element.cuh"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/overlap.cuh"
#include "backend/cuda/roi_backward.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/portable/roi_planar_group.h"
#include "backend/portable/roi_pool_group.h"
#include "backend/roi.hpp"

namespace tercet::impl::cuda {
namespace {

template <class T, class Real, int pack>
__global__ void __launch_bounds__(kThreads, 4)
    pool_boxes(const T* features, const Real* boxes, T* __restrict__ values,
               std::int32_t* __restrict__ argmax, RoiPlan plan, Real scale) {
  using Group = RoiPoolGroup<T, Real, pack, kThreads>;
  __shared__ typename Group::Shared shared;
  wait_for_earlier_kernels();
  for (std::int64_t task = blockIdx.x; task < plan.task_count; task += gridDim.x) {
    Group::pool_tile(features, boxes, values, argmax, plan, scale, task, &shared);
  }
}

template <class T, class Real>
__global__ void __launch_bounds__(kThreads)
    pool_planes(const T* features, const Real* boxes, T* __restrict__ values,
                std::int32_t* __restrict__ argmax, RoiPlanarPlan plan, Real scale) {
  using Group = RoiPlanarGroup<T, Real, kThreads>;
  __shared__ typename Group::Maximum maxima[kThreads];
  wait_for_earlier_kernels();
  for (std::int64_t task = blockIdx.x; task * Group::kTeams < plan.outputs; task += gridDim.x) {
    Group::pool_outputs(features, boxes, values, argmax, plan, scale, task, maxima);
  }
}

template <class T, class Real>
void pool_with(Launch& launch, const View& features, bool is_planar, const View& boxes,
               const View& values, const View& argmax, double spatial_scale) {
  const auto run_with = [&](Grid grid, auto kernel, auto plan) {
    run_overlapped(launch, grid, kernel, features.data<T>(), boxes.data<Real>(), values.data<T>(),
                   argmax.data<std::int32_t>(), plan, static_cast<Real>(spatial_scale));
  };
  const RoiShape shape = roi_shape(features, values);
  if (is_planar && has_few_large_planes(shape)) {
    return run_with(grid_for(values.size() * kRoiTeam), pool_planes<T, Real>,
                    plan_planar_roi(shape, boxes.shape[0]));
  }
  constexpr int kPack = sizeof(T) <= 4 ? kRoiPack : 1;
  const bool is_packed = !is_planar && has_packed_rows(features, kPack);
  const RoiPlan plan = plan_roi(shape, boxes.shape[0], is_planar, is_packed ? kPack : 1, sizeof(T));
  run_with({plan.task_count}, is_packed ? pool_boxes<T, Real, kPack> : pool_boxes<T, Real, 1>,
           plan);
}

struct Roi final : RoiKernels {
  void roi_pool(Launch& launch, const View& given, bool is_planar, const View& boxes,
                const View& values, const View& argmax, double spatial_scale) const override {
    const RoiFeatures features = arrange_features(launch, copy_kernels(), given, is_planar, values);
    if (boxes.dtype == DType::float64) {
      return pool_with<double, double>(launch, features.view, features.is_planar, boxes, values,
                                       argmax, spatial_scale);
    }
    visit_dtype<kOrdered>(given.dtype, [&]<class T>() {
      pool_with<T, float>(launch, features.view, features.is_planar, boxes, values, argmax,
                          spatial_scale);
    });
  }

  void roi_pool_backward(Launch& launch, const RoiGradients& arrays, double spatial_scale,
                         DType box_dtype) const override {
    const RoiOptions options{spatial_scale};
    if (has_few_terms(arrays, options, true))
      return claim_roi_gradients(launch, arrays, options, true);
    scatter_roi_gradients(launch, arrays, options, box_dtype, true);
  }
};

}  // namespace

const RoiKernels& roi_kernels() { return instance<Roi>(); }

}  // namespace tercet::impl::cuda
