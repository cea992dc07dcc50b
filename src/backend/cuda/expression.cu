#include "backend/cuda/kernels.cuh"
#include "backend/expression.hpp"

namespace tercet::impl::cuda {

const ExpressionKernels& expression_kernels() { return instance<ExpressionKernels>(); }

}  // namespace tercet::impl::cuda
