#pragma once

#include "backend/launch.hpp"

namespace tercet::impl {

struct SortKernels : Interface {
  virtual ~SortKernels() = default;
};

}  // namespace tercet::impl
