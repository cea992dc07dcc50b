#include "backend/cuda/kernels.cuh"
#include "backend/random.hpp"

namespace tercet::impl::cuda {

const RandomKernels& random_kernels() { return instance<RandomKernels>(); }

}  // namespace tercet::impl::cuda
