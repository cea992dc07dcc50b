// The gradients of sampling.
#pragma once

#include <optional>

#include "ops/sample.hpp"

namespace tercet::impl {

// The map is the grid, or theta.
struct SampleNeeds {
  bool grad_image, grad_map;
};

struct NeededGradients {
  std::optional<Array> image, map;
};

NeededGradients grid_sample_backward(const Array& grad, const Array& image, const Array& grid,
                                     const SampleOptions& options, SampleNeeds needs);

Array affine_grid_backward(const Array& grad, bool align_corners);

NeededGradients spatial_transformer_backward(const Array& grad, const Array& image,
                                             const Array& theta, const SampleOptions& options,
                                             SampleNeeds needs);

}  // namespace tercet::impl
