#include "backend/homography.hpp"
#include "backend/opencl/kernels.hpp"

namespace tercet::impl::opencl {

const HomographyKernels& homography_kernels() { return instance<HomographyKernels>(); }

}  // namespace tercet::impl::opencl
