#include "backend/cuda/kernels.cuh"
#include "backend/match.hpp"

namespace tercet::impl::cuda {

const MatchKernels& match_kernels() { return instance<MatchKernels>(); }

}  // namespace tercet::impl::cuda
