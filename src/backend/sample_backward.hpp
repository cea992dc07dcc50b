#pragma once

#include "backend/sample.hpp"

namespace tercet::impl {

// The views are as for SampleKernels, of a float dtype. grad_grid is [N, h, w, 2] whatever the map.
// One of the results may have no memory, and is then not wanted; for one tap, grad_grid has none.
// Only grad_grid needs the images.
struct SampleGradients {
  View grad, images, maps;
  View grad_images, grad_grid;
};

struct SampleBackwardKernels : Interface {
  virtual ~SampleBackwardKernels() = default;

  virtual void sample_backward(Launch& launch, const SampleGradients& views,
                               const Sampling& sampling) const = 0;

  // Takes a grid's gradient to each strip's part in its matrix's, as sum_strip does.
  virtual void sum_strips(Launch& launch, const View& grad, const View& parts,
                          const StripPlan& plan) const = 0;
};

}  // namespace tercet::impl
