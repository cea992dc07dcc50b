// x[subscripts], to read and to assign to.
#pragma once

#include <optional>
#include <span>

#include "ops/elementwise.hpp"
#include "ops/selection.hpp"

namespace tercet::impl {

Array get_item(const Array& x, std::span<const Subscript> subscripts);

// Both write into x if it is external, or if `is_only_reference` and no other array could see the
// change. If not, they return the array that is to take the place of x.
std::optional<Array> set_item(const Array& x, bool is_only_reference,
                              std::span<const Subscript> subscripts, const Operand& value);
std::optional<Array> copy_into(const Array& x, bool is_only_reference, const Array& source);

}  // namespace tercet::impl
