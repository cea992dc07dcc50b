#pragma once

#include "backend/launch.hpp"
#include "backend/portable/window.h"

namespace tercet::impl {

// The images are [planes, H, W], of any dtype.
struct UnwrapKernels : Interface {
  virtual ~UnwrapKernels() = default;

  // Writes [planes, windows, taps].
  virtual void unwrap(Launch& launch, const View& images, const View& patches,
                      const Tiling& tiling) const = 0;

  // Writes [planes, taps, windows].
  virtual void unfold(Launch& launch, const View& images, const View& columns,
                      const Tiling& tiling) const = 0;
};

}  // namespace tercet::impl
