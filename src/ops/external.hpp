// Writing to external memory, which happens in place whoever else shows it.
#pragma once

#include "core/array.hpp"

namespace tercet::impl {

// Refuses memory that is read-only, and elements that overlap.
void check_writable(const Array& target);

// The source, or a copy of it if a write to the target could change it.
Array apart_from(const Array& target, const Array& source);

// As overwrite, but checked, and the two may overlap.
void overwrite_external(const Array& target, const Array& source);

}  // namespace tercet::impl
