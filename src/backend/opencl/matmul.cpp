#include "backend/matmul.hpp"
#include "backend/opencl/kernels.hpp"

namespace tercet::impl::opencl {

const MatmulKernels& matmul_kernels() { return instance<MatmulKernels>(); }

}  // namespace tercet::impl::opencl
