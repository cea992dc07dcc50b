#pragma once

#include "backend/launch.hpp"

namespace tercet::impl {

struct MatmulKernels : Interface {
  virtual ~MatmulKernels() = default;
};

}  // namespace tercet::impl
