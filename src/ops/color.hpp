// Conversions between colour spaces. Their results are pending.
#pragma once

#include "core/array.hpp"

namespace tercet::impl {

Array rgb_to_gray(const Array& image);

}  // namespace tercet::impl
