#include "backend/cuda/kernels.cuh"
#include "backend/wrap.hpp"

namespace tercet::impl::cuda {

const WrapKernels& wrap_kernels() { return instance<WrapKernels>(); }

}  // namespace tercet::impl::cuda
