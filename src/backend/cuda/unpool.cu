#include "backend/cuda/kernels.cuh"
#include "backend/unpool.hpp"

namespace tercet::impl::cuda {

const UnpoolKernels& unpool_kernels() { return instance<UnpoolKernels>(); }

}  // namespace tercet::impl::cuda
