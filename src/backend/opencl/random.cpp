#include "backend/random.hpp"
#include "backend/opencl/kernels.hpp"

namespace tercet::impl::opencl {

const RandomKernels& random_kernels() { return instance<RandomKernels>(); }

}  // namespace tercet::impl::opencl
