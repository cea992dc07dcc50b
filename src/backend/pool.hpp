#pragma once

#include <optional>

#include "backend/launch.hpp"
#include "backend/portable/pool.h"

namespace tercet::impl {

struct PoolKernels : Interface {
  virtual ~PoolKernels() = default;

  // The images are [planes, H, W], and every window holds a real element. The indices are int32
  // or int64. Either axis may be adaptive.
  virtual void max_pool(Launch& launch, const View& images, const View& values,
                        const std::optional<View>& indices, const Tiling& tiling) const = 0;
};

}  // namespace tercet::impl
