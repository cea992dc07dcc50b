#pragma once

#include "backend/launch.hpp"

namespace tercet::impl {

struct WrapKernels : Interface {
  virtual ~WrapKernels() = default;
};

}  // namespace tercet::impl
