// Sampling images at given coordinates.
#pragma once

#include <optional>

#include "core/array.hpp"
#include "ops/checks.hpp"

namespace tercet::impl {

struct SampleOptions {
  int mode;     // kBilinear, kNearest or kBicubic.
  int padding;  // kPadZeros, kPadBorder or kPadReflection.
  bool align_corners;
};

// The map is the grid, or theta.
struct SampleNeeds {
  bool grad_image, grad_map;
};

struct NeededGradients {
  std::optional<Array> image, map;
};

Array grid_sample(const Array& image, const Array& grid, const SampleOptions& options);
NeededGradients grid_sample_backward(const Array& grad, const Array& image, const Array& grid,
                                     const SampleOptions& options, SampleNeeds needs);

// Here and below, a size of Dims is (H, W) or (N, C, H, W).
Array affine_grid(const Array& theta, const Dims& size, bool align_corners);
Array affine_grid_backward(const Array& grad, bool align_corners);

Array spatial_transformer(const Array& image, const Array& theta, const Dims& size,
                          const SampleOptions& options);
NeededGradients spatial_transformer_backward(const Array& grad, const Array& image,
                                             const Array& theta, const SampleOptions& options,
                                             SampleNeeds needs);

Array warp_perspective(const Array& image, const Array& homography, Size2 size,
                       const SampleOptions& options);

}  // namespace tercet::impl
