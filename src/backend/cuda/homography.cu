#include "backend/cuda/kernels.cuh"
#include "backend/homography.hpp"

namespace tercet::impl::cuda {

const HomographyKernels& homography_kernels() { return instance<HomographyKernels>(); }

}  // namespace tercet::impl::cuda
