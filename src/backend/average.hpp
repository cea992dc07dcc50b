#pragma once

#include "backend/launch.hpp"

namespace tercet::impl {

struct AverageKernels : Interface {
  virtual ~AverageKernels() = default;
};

}  // namespace tercet::impl
