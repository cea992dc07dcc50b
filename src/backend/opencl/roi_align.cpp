#include "backend/roi_align.hpp"
#include "backend/opencl/kernels.hpp"

namespace tercet::impl::opencl {

const RoiAlignKernels& roi_align_kernels() { return instance<RoiAlignKernels>(); }

}  // namespace tercet::impl::opencl
