#pragma once

#include <cstdint>
#include <vector>

#include "core/array.hpp"

namespace tercet::impl {

// The mask of inliers and then, if there is a model, its matrix. It waits for the device.
std::vector<Array> find_homography(const Array& points_a, const Array& points_b, double threshold,
                                   std::uint64_t seed);

}  // namespace tercet::impl
