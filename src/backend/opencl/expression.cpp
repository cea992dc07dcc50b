#include "backend/expression.hpp"
#include "backend/opencl/kernels.hpp"

namespace tercet::impl::opencl {

const ExpressionKernels& expression_kernels() { return instance<ExpressionKernels>(); }

}  // namespace tercet::impl::opencl
