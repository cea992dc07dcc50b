#include "backend/cuda/kernels.cuh"
#include "backend/index.hpp"

namespace tercet::impl::cuda {

const IndexKernels& index_kernels() { return instance<IndexKernels>(); }

}  // namespace tercet::impl::cuda
