#include "backend/roi.hpp"
#include "backend/common/roi_claim.hpp"
#include "backend/common/roi_forward.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/roi_backward.hpp"
#include "backend/opencl/run.hpp"
#include "backend/portable/roi_plan.h"
#include "backend/portable/roi_planar_plan.h"

namespace tercet::impl::opencl {

extern const char* const kRoiSource;

namespace {

struct Roi final : RoiKernels {
  void roi_pool(Launch& launch, const View& given, bool is_planar, const View& boxes,
                const View& values, const View& argmax, double spatial_scale) const override {
    const RoiFeatures arranged = arrange_features(launch, copy_kernels(), given, is_planar, values);
    const View& features = arranged.view;
    const int pack =
        !arranged.is_planar && size_of(features.dtype) <= 4 && has_packed_rows(features, kRoiPack)
            ? kRoiPack
            : 1;
    const RoiShape shape = roi_shape(features, values);
    const auto run_with = [&](const char* type, auto scale) {
      const Program program{kRoiSource, define_element(features.dtype) +
                                            define("Coordinate", type) + define("PACK", pack)};
      if (arranged.is_planar && has_few_large_planes(shape)) {
        return run(launch, program, "pool_planes", Items{values.size() * kRoiTeam}, features, boxes,
                   values, argmax, plan_planar_roi(shape, boxes.shape[0]), scale);
      }
      const RoiPlan plan =
          plan_roi(shape, boxes.shape[0], arranged.is_planar, pack, size_of(features.dtype));
      run(launch, program, "pool_boxes", Groups{plan.task_count}, features, boxes, values, argmax,
          plan, scale);
    };
    if (boxes.dtype == DType::float64) {
      run_with("double", spatial_scale);
    } else {
      run_with("float", static_cast<float>(spatial_scale));
    }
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

}  // namespace tercet::impl::opencl
