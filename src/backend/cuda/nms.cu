#include "backend/cuda/kernels.cuh"
#include "backend/nms.hpp"

namespace tercet::impl::cuda {

const NmsKernels& nms_kernels() { return instance<NmsKernels>(); }

}  // namespace tercet::impl::cuda
