#include "backend/roi_align.hpp"
#include "backend/common/roi.hpp"
#include "backend/common/roi_scatter.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/roi_backward.hpp"
#include "backend/opencl/run.hpp"
#include "backend/portable/roi_align_plan.h"

namespace tercet::impl::opencl {

extern const char* const kRoiAlignSource;

namespace {

struct RoiAlign final : RoiAlignKernels {
  void roi_align(Launch& launch, const View& features, bool is_planar, const View& boxes,
                 const View& values, const RoiOptions& options) const override {
    const bool is_packed =
        !is_planar && size_of(features.dtype) <= 4 && has_packed_rows(features, 4);
    const int pack = is_packed ? 4 : 1;
    const Program program{kRoiAlignSource, define_element(features.dtype) + define("PACK", pack)};
    visit_real_for(features.dtype, [&]<class Real>() {
      const RoiAlignPlan plan = plan_roi_align(roi_shape(features, values), boxes.shape[0],
                                               is_planar, pack, sizeof(Real));
      run(launch, program, "align_boxes", Groups{plan.task_count}, features, boxes, values,
          roi_rule<Real>(options), plan);
    });
  }

  void roi_align_backward(Launch& launch, const RoiGradients& arrays,
                          const RoiOptions& options) const override {
    if (!has_sparse_samples(arrays, options)) return gather_roi_gradients(launch, arrays, options);
    scatter_roi_gradients(launch, arrays, options, arrays.boxes.dtype, false);
  }
};

}  // namespace

const RoiAlignKernels& roi_align_kernels() { return instance<RoiAlign>(); }

}  // namespace tercet::impl::opencl
