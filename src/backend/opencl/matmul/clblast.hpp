#pragma once

#include "backend/matmul.hpp"

namespace tercet::impl::opencl {

// False, with c untouched, if CLBlast is not installed or cannot take this product on this device.
bool multiply_with_clblast(Launch& launch, const MatrixProduct& product);

}  // namespace tercet::impl::opencl
