#pragma once

#include "backend/launch.hpp"
#include "backend/portable/sample.h"

namespace tercet::impl {

// Images are [N, C, H, W] and samples [N, C, h, w], of one pixel dtype. Grids are [N, h, w, 2], of
// that dtype's real_for.
struct SampleKernels : Interface {
  virtual ~SampleKernels() = default;

  virtual void grid_sample(Launch& launch, const View& images, const View& grid,
                           const View& samples, const Sampling& sampling) const = 0;

  // theta is [N, 2, 3]. Both views are float32, or both float64.
  virtual void affine_grid(Launch& launch, const View& theta, const View& grid,
                           bool align_corners) const = 0;
};

}  // namespace tercet::impl
