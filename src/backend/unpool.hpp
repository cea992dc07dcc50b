#pragma once

#include "backend/launch.hpp"
#include "backend/portable/pool.h"

namespace tercet::impl {

struct UnpoolKernels : Interface {
  virtual ~UnpoolKernels() = default;

  // All views are [images, rows, columns, channels], and an image's elements fit an int. The
  // indices are int32 or int64, and hold any values.

  // A pixel adds the gradients of the windows that hold it and name it, in row-major order. Either
  // axis may be adaptive.
  virtual void max_pool_backward(Launch& launch, const View& grads, const View& indices,
                                 const View& images, const Tiling& tiling) const = 0;

  // A pixel gets the last value of its plane that names it, or zero.
  virtual void max_unpool(Launch& launch, const View& values, const View& indices,
                          const View& images) const = 0;
};

}  // namespace tercet::impl
