#include "backend/roi_align.hpp"
#include "backend/common/roi_claim.hpp"
#include "backend/common/roi_forward.hpp"
#include "backend/common/roi_scatter.hpp"
#include "backend/opencl/kernels.hpp"
#include "backend/opencl/roi_backward.hpp"
#include "backend/opencl/run.hpp"
#include "backend/portable/roi_plan.h"

namespace tercet::impl::opencl {

extern const char* const kRoiAlignSource;

namespace {

struct RoiAlign final : RoiAlignKernels {
  void roi_align(Launch& launch, const View& given, bool is_planar, const View& boxes,
                 const View& values, const RoiOptions& options) const override {
    const RoiFeatures arranged = arrange_features(launch, copy_kernels(), given, is_planar, values);
    const View& features = arranged.view;
    const bool is_packed =
        !arranged.is_planar && size_of(features.dtype) <= 4 && has_packed_rows(features, kRoiPack);
    const int pack = is_packed ? kRoiPack : 1;
    const Program program{kRoiAlignSource, define_element(features.dtype) + define("PACK", pack)};
    visit_real_for(features.dtype, [&]<class Real>() {
      const RoiPlan plan = plan_roi(roi_shape(features, values), boxes.shape[0], arranged.is_planar,
                                    pack, size_of(features.dtype));
      run(launch, program, "align_boxes", Groups{plan.task_count}, features, boxes, values,
          roi_rule<Real>(options), plan);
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

}  // namespace tercet::impl::opencl
