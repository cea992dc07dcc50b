#pragma once

#include "backend/launch.hpp"

namespace tercet::impl {

struct MatchKernels : Interface {
  virtual ~MatchKernels() = default;
};

}  // namespace tercet::impl
