#pragma once

#include "backend/backend.hpp"

namespace tercet::impl::opencl {

TERCET_FAMILIES(TERCET_DECLARE_FAMILY)

}  // namespace tercet::impl::opencl
