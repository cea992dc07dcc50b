#pragma once

#include "backend/launch.hpp"

namespace tercet::impl {

struct RoiKernels : Interface {
  virtual ~RoiKernels() = default;

  // The features are channels-last, [N, H, W, C], and may be empty. The boxes are [K, 5], float32
  // unless the features are float64 too. The outputs are [K, C, rows, columns].
  virtual void roi_pool(Launch& launch, const View& features, const View& boxes, const View& values,
                        const View& argmax, double spatial_scale) const = 0;
};

}  // namespace tercet::impl
