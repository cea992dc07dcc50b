// A block takes a tile of one box's bins and channels; see backend/portable/roi_align_group.h.
#include "backend/common/roi_claim.hpp"
#include "backend/common/roi_forward.hpp"
#include "backend/common/roi_scatter.hpp"
#include "backend/cuda/element.cuh"
#include "backend/cuda/kernels.cuh"
#include "backend/cuda/overlap.cuh"
#include "backend/cuda/roi_backward.cuh"
#include "backend/cuda/runtime.cuh"
#include "backend/portable/roi_align_group.h"
#include "backend/roi_align.hpp"

namespace tercet::impl::cuda {
namespace {

// Smaller blocks wait less at their barriers.
constexpr int kAlignThreads = 128;

template <class T, int pack>
__global__ void __launch_bounds__(kAlignThreads, sizeof(T) <= 4 ? 6 : 4)
    align_boxes(const T* features, const RealFor<T>* boxes, T* __restrict__ values,
                RoiRule<RealFor<T>> rule, RoiPlan plan) {
  using Group = RoiAlignGroup<T, pack, kAlignThreads>;
  __shared__ typename Group::Shared shared;
  wait_for_earlier_kernels();
  for (std::int64_t task = blockIdx.x; task < plan.task_count; task += gridDim.x) {
    Group::align_tile(features, boxes, values, rule, plan, task, &shared);
  }
}

struct RoiAlign final : RoiAlignKernels {
  void roi_align(Launch& launch, const View& given, bool is_planar, const View& boxes,
                 const View& values, const RoiOptions& options) const override {
    const RoiFeatures arranged = arrange_features(launch, copy_kernels(), given, is_planar, values);
    const View& features = arranged.view;
    visit_pixel(features.dtype, [&]<class T>() {
      using Real = RealFor<T>;
      constexpr int kPack = sizeof(T) <= 4 ? kRoiPack : 1;
      const bool is_packed = !arranged.is_planar && has_packed_rows(features, kPack);
      const RoiPlan plan = plan_roi(roi_shape(features, values), boxes.shape[0], arranged.is_planar,
                                    is_packed ? kPack : 1, sizeof(T));
      run_overlapped(launch, {plan.task_count, kAlignThreads},
                     is_packed ? align_boxes<T, kPack> : align_boxes<T, 1>, features.data<T>(),
                     boxes.data<Real>(), values.data<T>(), roi_rule<Real>(options), plan);
    });
  }

  void roi_align_backward(Launch& launch, const RoiGradients& arrays,
                          const RoiOptions& options) const override {
    if (has_few_terms(arrays, options, false))
      return claim_roi_gradients(launch, arrays, options, false);
    if (!has_sparse_samples(arrays, options)) return gather_roi_gradients(launch, arrays, options);
    scatter_roi_gradients(launch, arrays, options, arrays.boxes.dtype, false);
  }
};

}  // namespace

const RoiAlignKernels& roi_align_kernels() { return instance<RoiAlign>(); }

}  // namespace tercet::impl::cuda
