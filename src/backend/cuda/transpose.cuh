#pragma once

#include "backend/launch.hpp"

namespace tercet::impl::cuda {

// For the views of CopyKernels::transpose. Returns false, having done nothing, unless they suit it.
bool transpose_squares(Launch& launch, const View& source, const View& target);

}  // namespace tercet::impl::cuda
