#pragma once

#include "backend/launch.hpp"

namespace tercet::impl {

struct NmsKernels : Interface {
  virtual ~NmsKernels() = default;
};

}  // namespace tercet::impl
