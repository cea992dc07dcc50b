#pragma once

#include "backend/sample.hpp"

namespace tercet::impl {

// The views have the shapes of SampleKernels::sample, and a float dtype. grad_grid is [N, h, w, 2]
// whatever the map. One of the results may have no memory, and is then not wanted. Only grad_grid
// needs the images, and not for one tap.
struct SampleGradients {
  View grad, images, maps;
  View grad_images, grad_grid;

  // Whether these are channels-last, in which case the elements of one image with its margin fit an
  // int. grad_images follows grad.
  bool is_grad_interleaved = false, are_images_interleaved = false;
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
