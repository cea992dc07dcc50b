#include "backend/cuda/kernels.cuh"
#include "backend/scan.hpp"

namespace tercet::impl::cuda {

const ScanKernels& scan_kernels() { return instance<ScanKernels>(); }

}  // namespace tercet::impl::cuda
