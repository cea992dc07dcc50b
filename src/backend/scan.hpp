#pragma once

#include "backend/launch.hpp"

namespace tercet::impl {

struct ScanKernels : Interface {
  virtual ~ScanKernels() = default;
};

}  // namespace tercet::impl
