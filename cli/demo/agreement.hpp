// A few words on a result, for the demo's table.
#pragma once

#include <string>

#include "tercet/array.hpp"
#include "tercet/sift.hpp"

namespace tercet::cli {

std::string summary(const Array& result);
std::string summary(const Features& result);

// How close a result is to the reference. The arrays are uint8, of one shape.
std::string agreement(const Array& result, const Array& reference);
std::string agreement(const Features& result, const Features& reference);

}  // namespace tercet::cli
