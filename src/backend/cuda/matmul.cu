#include "backend/cuda/kernels.cuh"
#include "backend/matmul.hpp"

namespace tercet::impl::cuda {

const MatmulKernels& matmul_kernels() { return instance<MatmulKernels>(); }

}  // namespace tercet::impl::cuda
