#pragma once

#include "backend/matmul.hpp"

namespace tercet::impl::cpu {

// False, with c untouched, if OpenBLAS does not take this dtype, these strides or these sizes.
// Throws if it would, but is not installed.
//
// On a processor newer than itself, OpenBLAS may fall back to its SSE3 kernels. It then declines
// too, if the caller has wider vectors.
bool multiply_with_openblas(const MatrixProduct& product, bool has_wide_vectors);

}  // namespace tercet::impl::cpu
