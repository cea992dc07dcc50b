#pragma once

#include "backend/launch.hpp"

namespace tercet::impl {

struct ReduceKernels : Interface {
  virtual ~ReduceKernels() = default;
};

}  // namespace tercet::impl
