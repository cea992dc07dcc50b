#pragma once

#include "backend/backend.hpp"

namespace tercet::impl::opencl {

TERCET_FAMILIES(TERCET_DECLARE_FAMILY)

// Replaces int32 values by their running sums.
void accumulate(Launch& launch, const View& values);

}  // namespace tercet::impl::opencl
