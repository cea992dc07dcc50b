#pragma once

#include "backend/backend.hpp"

namespace tercet::impl::cuda {

TERCET_FAMILIES(TERCET_DECLARE_FAMILY)

// The part of the copy family that has a file of its own.
void convert_elements(Launch& launch, const View& source, const View& target);

}  // namespace tercet::impl::cuda
