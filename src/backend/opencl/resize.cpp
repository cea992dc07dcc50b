#include "backend/resize.hpp"
#include "backend/opencl/kernels.hpp"

namespace tercet::impl::opencl {

const ResizeKernels& resize_kernels() { return instance<ResizeKernels>(); }

}  // namespace tercet::impl::opencl
