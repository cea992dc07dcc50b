#pragma once

#include <optional>

#include "backend/launch.hpp"

namespace tercet::impl {

struct NmsViews {
  View boxes;                   // [K, 4], float32 or float64, and fewer than 2^30.
  std::optional<View> classes;  // int64 [K]
  View order;                   // int64 [K]: the boxes, best first.
  View kept;                    // int64. Suppression stops when it is full.
  View kept_count;              // int32 [1], zeroed.
};

struct NmsKernels : Interface {
  virtual ~NmsKernels() = default;

  // The threshold is from 0 to 1, and exact in the boxes' dtype.
  virtual void nms(Launch& launch, const NmsViews& views, double threshold) const = 0;
};

}  // namespace tercet::impl
