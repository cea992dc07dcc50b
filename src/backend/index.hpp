#pragma once

#include "backend/launch.hpp"

namespace tercet::impl {

struct IndexKernels : Interface {
  virtual ~IndexKernels() = default;
};

}  // namespace tercet::impl
