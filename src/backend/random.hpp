#pragma once

#include "backend/launch.hpp"

namespace tercet::impl {

struct RandomKernels : Interface {
  virtual ~RandomKernels() = default;
};

}  // namespace tercet::impl
