// Non-maximum suppression.
#pragma once

#include <cstdint>
#include <optional>

#include "core/array.hpp"

namespace tercet::impl {

// The indices of the boxes that are kept, best first. It waits for the device, to learn their
// number.
Array nms(const Array& boxes, const Array& scores, double iou_threshold,
          const std::optional<Array>& classes, std::optional<std::int64_t> max_output);

}  // namespace tercet::impl
