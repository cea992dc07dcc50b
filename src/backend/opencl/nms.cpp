#include "backend/nms.hpp"
#include "backend/opencl/kernels.hpp"

namespace tercet::impl::opencl {

const NmsKernels& nms_kernels() { return instance<NmsKernels>(); }

}  // namespace tercet::impl::opencl
