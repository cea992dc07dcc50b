#include "backend/cuda/kernels.cuh"
#include "backend/reduce.hpp"

namespace tercet::impl::cuda {

const ReduceKernels& reduce_kernels() { return instance<ReduceKernels>(); }

}  // namespace tercet::impl::cuda
