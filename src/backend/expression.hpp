#pragma once

#include "backend/launch.hpp"

namespace tercet::impl {

struct ExpressionKernels : Interface {
  virtual ~ExpressionKernels() = default;
};

}  // namespace tercet::impl
