#include "backend/cuda/kernels.cuh"
#include "backend/sort.hpp"

namespace tercet::impl::cuda {

const SortKernels& sort_kernels() { return instance<SortKernels>(); }

}  // namespace tercet::impl::cuda
