#include "backend/wrap.hpp"
#include "backend/opencl/kernels.hpp"

namespace tercet::impl::opencl {

const WrapKernels& wrap_kernels() { return instance<WrapKernels>(); }

}  // namespace tercet::impl::opencl
