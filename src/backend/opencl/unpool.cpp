#include "backend/unpool.hpp"
#include "backend/opencl/kernels.hpp"

namespace tercet::impl::opencl {

const UnpoolKernels& unpool_kernels() { return instance<UnpoolKernels>(); }

}  // namespace tercet::impl::opencl
