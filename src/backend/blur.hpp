#pragma once

#include <span>

#include "backend/launch.hpp"

namespace tercet::impl {

struct BlurKernels : Interface {
  virtual ~BlurKernels() = default;

  // Filters [planes, H, W] of a pixel dtype with a symmetric kernel, given from its centre outward.
  // A fourth axis holds the channels of each pixel, and an image is then indexed in 32 bits.
  // So that all backends give the same bits, the vertical pass comes first, and each pass is
  //   sum = w[0] * x[0];  for k = 1, 2, ...:  sum = fma(w[k], x[-k] + x[k], sum).
  virtual void blur(Launch& launch, const View& source, const View& target,
                    std::span<const double> weights) const = 0;
};

inline int blurred_channels(const View& images) {
  return images.shape.rank() > 3 ? static_cast<int>(images.shape[3]) : 1;
}

}  // namespace tercet::impl
