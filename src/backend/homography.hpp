#pragma once

#include "backend/launch.hpp"

namespace tercet::impl {

struct HomographyKernels : Interface {
  virtual ~HomographyKernels() = default;
};

}  // namespace tercet::impl
