// Sampling images at given coordinates.
#pragma once

#include <utility>

#include "core/array.hpp"

namespace tercet::impl {

struct SampleOptions {
  int padding;  // kPadZeros, kPadBorder or kPadReflection.
  bool align_corners;
};

Array grid_sample(const Array& image, const Array& grid, const SampleOptions& options);

// Returns the gradients of the image and of the grid.
std::pair<Array, Array> grid_sample_backward(const Array& grad, const Array& image,
                                             const Array& grid, const SampleOptions& options);

// size is (H, W) or (N, C, H, W).
Array affine_grid(const Array& theta, const Dims& size, bool align_corners);

}  // namespace tercet::impl
