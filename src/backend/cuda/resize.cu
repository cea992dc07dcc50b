#include "backend/cuda/kernels.cuh"
#include "backend/resize.hpp"

namespace tercet::impl::cuda {

const ResizeKernels& resize_kernels() { return instance<ResizeKernels>(); }

}  // namespace tercet::impl::cuda
