#pragma once

#include "backend/launch.hpp"

namespace tercet::impl {

struct UnpoolKernels : Interface {
  virtual ~UnpoolKernels() = default;
};

}  // namespace tercet::impl
