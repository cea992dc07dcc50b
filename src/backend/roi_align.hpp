#pragma once

#include "backend/launch.hpp"

namespace tercet::impl {

struct RoiAlignKernels : Interface {
  virtual ~RoiAlignKernels() = default;
};

}  // namespace tercet::impl
