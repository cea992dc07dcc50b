// Non-maximum suppression.
#pragma once

#include <cstdint>
#include <optional>

#include "tercet/array.hpp"
#include "tercet/c/nms.h"

namespace tercet {

struct NmsOptions {
  std::optional<Array> classes = {};  ///< [K] integers. A box suppresses only its own class.
  std::optional<std::int64_t> max_output = {};
};

/// boxes is [K, 4]: x1, y1, x2, y2. The result is the int64 indices of those kept, best first. It
/// waits for the device.
inline Array nms(const Array& boxes, const Array& scores, double iou_threshold,
                 const NmsOptions& options = {}) {
  tercet_nms_options raw = detail::defaults(tercet_nms_options_init);
  raw.classes = detail::or_null(options.classes);
  raw.max_output = detail::or_none(options.max_output);
  return detail::make_array(tercet_nms, boxes.handle(), scores.handle(), iou_threshold, &raw);
}

}  // namespace tercet
