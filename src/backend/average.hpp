#pragma once

#include "backend/launch.hpp"
#include "backend/portable/pool.h"

namespace tercet::impl {

struct AverageKernels : Interface {
  virtual ~AverageKernels() = default;

  // All views are [images, rows, columns, channels], and an image's elements fit an int. Every
  // window holds a real element, and its divisor is the number of its real taps in `counted`. The
  // order of a sum does not depend on the channels, of which means of long windows have only one.
  virtual void average_pool(Launch& launch, const View& images, const View& means,
                            const Tiling& tiling, const Tiling& counted) const = 0;
  virtual void average_pool_backward(Launch& launch, const View& grads, const View& images,
                                     const Tiling& tiling, const Tiling& counted) const = 0;
};

}  // namespace tercet::impl
