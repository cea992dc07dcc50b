#include "backend/index.hpp"
#include "backend/opencl/kernels.hpp"

namespace tercet::impl::opencl {

const IndexKernels& index_kernels() { return instance<IndexKernels>(); }

}  // namespace tercet::impl::opencl
