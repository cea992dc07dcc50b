#pragma once

#include "backend/launch.hpp"
#include "backend/window_order.hpp"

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

  // Does either for images of [count, H, W, C]. Does nothing, and returns false, if it is better to
  // copy them to planes first.
  virtual bool copy_pixel_windows(Launch& /*launch*/, const View& /*pixels*/,
                                  const View& /*result*/, const Tiling& /*tiling*/,
                                  Inner /*inner*/) const {
    return false;
  }
};

}  // namespace tercet::impl
