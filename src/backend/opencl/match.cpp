#include "backend/match.hpp"
#include "backend/opencl/kernels.hpp"

namespace tercet::impl::opencl {

const MatchKernels& match_kernels() { return instance<MatchKernels>(); }

}  // namespace tercet::impl::opencl
