#pragma once

#include "backend/launch.hpp"
#include "backend/portable/sample.h"

namespace tercet::impl {

struct SampleBackwardKernels : Interface {
  virtual ~SampleBackwardKernels() = default;

  virtual void grid_sample_backward(Launch& launch, const View& grad, const View& images,
                                    const View& grid, const View& grad_images,
                                    const View& grad_grid, const Sampling& sampling) const = 0;
};

}  // namespace tercet::impl
