#include "backend/cuda/kernels.cuh"
#include "backend/roi_align.hpp"

namespace tercet::impl::cuda {

const RoiAlignKernels& roi_align_kernels() { return instance<RoiAlignKernels>(); }

}  // namespace tercet::impl::cuda
