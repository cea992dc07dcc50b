#include "backend/reduce.hpp"
#include "backend/opencl/kernels.hpp"

namespace tercet::impl::opencl {

const ReduceKernels& reduce_kernels() { return instance<ReduceKernels>(); }

}  // namespace tercet::impl::opencl
