#include "backend/average.hpp"
#include "backend/opencl/kernels.hpp"

namespace tercet::impl::opencl {

const AverageKernels& average_kernels() { return instance<AverageKernels>(); }

}  // namespace tercet::impl::opencl
