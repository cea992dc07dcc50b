#include "backend/average.hpp"
#include "backend/cuda/kernels.cuh"

namespace tercet::impl::cuda {

const AverageKernels& average_kernels() { return instance<AverageKernels>(); }

}  // namespace tercet::impl::cuda
