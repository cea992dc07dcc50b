#pragma once

#include "backend/launch.hpp"
#include "backend/portable/pool.h"

namespace tercet::impl {

struct AverageKernels : Interface {
  virtual ~AverageKernels() = default;

  // The images are [planes, H, W], and every window holds a real element. A window's divisor is
  // the number of its real taps in `counted`.
  virtual void average_pool(Launch& launch, const View& images, const View& means,
                            const Tiling& tiling, const Tiling& counted) const = 0;
  virtual void average_pool_backward(Launch& launch, const View& grads, const View& images,
                                     const Tiling& tiling, const Tiling& counted) const = 0;
};

}  // namespace tercet::impl
