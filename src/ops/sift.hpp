// SIFT, after Lowe, "Distinctive Image Features from Scale-Invariant Keypoints" (2004).
#pragma once

#include <cstdint>
#include <optional>

#include "ops/features.hpp"

namespace tercet::impl {

// The options have been checked. The features do not depend on max_memory, which is in bytes.
Features sift(const Array& image, const SiftOptions& options,
              std::optional<std::int64_t> max_memory);

}  // namespace tercet::impl
