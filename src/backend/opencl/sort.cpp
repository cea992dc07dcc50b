#include "backend/sort.hpp"
#include "backend/opencl/kernels.hpp"

namespace tercet::impl::opencl {

const SortKernels& sort_kernels() { return instance<SortKernels>(); }

}  // namespace tercet::impl::opencl
