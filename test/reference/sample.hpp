// Sampling and its gradients in float64, straight from their definitions.
#pragma once

#include "support/tensor.hpp"
#include "tercet/sample.hpp"

namespace tercet::test::reference {

// Takes a grid coordinate to pixels, before any padding rule.
double to_pixels(double coordinate, Index length, bool align_corners);

Tensor grid_sample(const Tensor& x, const Tensor& grid, const GridSampleOptions& options);

struct Gradients {
  Tensor x;
  Tensor grid;
};

Gradients grid_sample_backward(const Tensor& grad, const Tensor& x, const Tensor& grid,
                               const GridSampleOptions& options);

Tensor affine_grid(const Tensor& theta, Size2 size, bool align_corners);
Tensor affine_grid_backward(const Tensor& grad, bool align_corners);

// The grid, with corners not aligned, of the input points that each homography maps to the pixels
// of an output of `size`.
Tensor perspective_grid(const Tensor& homography, Size2 image, Size2 size);

}  // namespace tercet::test::reference
