#pragma once

#include "backend/launch.hpp"

namespace tercet::impl {

struct ResizeKernels : Interface {
  virtual ~ResizeKernels() = default;
};

}  // namespace tercet::impl
