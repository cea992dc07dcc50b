#pragma once

#include <optional>

#include "backend/launch.hpp"
#include "backend/portable/pool.h"

namespace tercet::impl {

struct PoolKernels : Interface {
  virtual ~PoolKernels() = default;

  // All views are [images, rows, columns, channels], and an image's elements fit an int. Every
  // window holds a real element. The indices are int32 or int64. Either axis may be adaptive.
  virtual void max_pool(Launch& launch, const View& images, const View& values,
                        const std::optional<View>& indices, const Tiling& tiling) const = 0;
};

}  // namespace tercet::impl
