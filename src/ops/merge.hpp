#pragma once

#include <span>

#include "backend/launch.hpp"

namespace tercet::impl {

// Gives views of this shape the fewest axes, but `least_rank` at least, that visit the same
// elements in the same order. Returns their new shape.
Dims merge_axes(Dims shape, std::span<View> views, int least_rank);

}  // namespace tercet::impl
