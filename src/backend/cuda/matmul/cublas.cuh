#pragma once

#include "backend/matmul.hpp"

namespace tercet::impl::cuda {

// False, with c untouched, if cuBLAS does not take this dtype, these strides or these sizes. Throws
// if it would, but is not installed.
bool multiply_with_cublas(Launch& launch, const MatrixProduct& product);

}  // namespace tercet::impl::cuda
