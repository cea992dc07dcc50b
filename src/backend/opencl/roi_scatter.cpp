#include "backend/common/roi_scatter.hpp"

#include <algorithm>

#include "backend/opencl/roi_backward.hpp"
#include "backend/opencl/run.hpp"

namespace tercet::impl::opencl {

extern const char* const kRoiScatterSource;

void scatter_roi_gradients(Launch& launch, const RoiGradients& arrays, const RoiOptions& options,
                           DType box_dtype, bool is_pooled) {
  const auto room =
      device_info<cl_ulong>(queue_of(launch).context().device(), CL_DEVICE_LOCAL_MEM_SIZE);
  const auto local_bytes = static_cast<int>(std::min<cl_ulong>(room, kScatterBytes));
  visit_real_for(arrays.grad.dtype, [&]<class Real>() {
    const int sums = roi_scatter_sums(local_bytes, sizeof(Real));
    const Program program{
        kRoiScatterSource,
        define_element(arrays.grad.dtype) + define("IS_POOLED", is_pooled) + define("SUMS", sums)};
    const RoiScatter scatter =
        prepare_roi_scatter(launch, arrays, is_pooled, group_size(launch, program), sums);
    const auto step = [&](const char* kernel, auto work) {
      run(launch, program, kernel, work, arrays.grad, arrays.boxes,
          is_pooled ? arrays.argmax : arrays.grad, arrays.result, scatter.reaches, scatter.lines,
          scatter.taps, roi_rule<Real>(options, box_dtype), scatter.plan);
    };
    step("place_lines", Items{scatter.plan.line_count});
    step("scatter_tiles", Groups{scatter.plan.task_count});
  });
}

}  // namespace tercet::impl::opencl
