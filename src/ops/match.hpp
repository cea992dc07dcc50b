#pragma once

#include <optional>
#include <utility>

#include "core/array.hpp"

namespace tercet::impl {

// The pairs and their distances. It waits for the device once, to learn how many there are.
std::pair<Array, Array> match(const Array& a, const Array& b, std::optional<double> ratio,
                              bool cross_check);

}  // namespace tercet::impl
