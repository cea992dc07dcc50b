#include "backend/roi.hpp"
#include "backend/common/roi.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/roi_backward.hpp"
#include "backend/opencl/run.hpp"
#include "backend/portable/roi_plan.h"

namespace tercet::impl::opencl {

extern const char* const kRoiSource;

namespace {

struct Roi final : RoiKernels {
  void roi_pool(Launch& launch, const View& features, bool is_planar, const View& boxes,
                const View& values, const View& argmax, double spatial_scale) const override {
    const int pack =
        !is_planar && size_of(features.dtype) <= 4 && has_packed_rows(features, 4) ? 4 : 1;
    const RoiShape shape = roi_shape(features, values);
    const auto run_with = [&](const char* type, auto scale) {
      const Program program{kRoiSource, define_element(features.dtype) +
                                            define("Coordinate", type) + define("PACK", pack)};
      if (is_planar) {
        return run(launch, program, "pool_planes", Items{values.size() * kRoiTeam}, features, boxes,
                   values, argmax, plan_planar_roi(shape, boxes.shape[0]), scale);
      }
      const RoiPlan plan = plan_roi(shape, boxes.shape[0], pack);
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
    scatter_roi_gradients(launch, arrays, {spatial_scale}, box_dtype, true);
  }
};

}  // namespace

const RoiKernels& roi_kernels() { return instance<Roi>(); }

}  // namespace tercet::impl::opencl
