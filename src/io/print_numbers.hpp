#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/array.hpp"

namespace tercet::impl {

// The elements in row-major order, all of one width and notation, with their points in line. A
// float has the fewest digits that tell it from its neighbours, but at most `precision` decimals.
std::vector<std::string> print_numbers(const Array& x, std::int64_t precision);

}  // namespace tercet::impl
