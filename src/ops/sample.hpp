// Sampling images at given coordinates.
#pragma once

#include "core/array.hpp"
#include "ops/checks.hpp"

namespace tercet::impl {

struct SampleOptions {
  int mode;     // kBilinear, kNearest or kBicubic.
  int padding;  // kPadZeros, kPadBorder or kPadReflection.
  bool align_corners;
};

Array grid_sample(const Array& image, const Array& grid, const SampleOptions& options);

// Here and below, a size of Dims is (H, W) or (N, C, H, W).
Array affine_grid(const Array& theta, const Dims& size, bool align_corners);

Array spatial_transformer(const Array& image, const Array& theta, const Dims& size,
                          const SampleOptions& options);

Array warp_perspective(const Array& image, const Array& homography, Size2 size,
                       const SampleOptions& options);

}  // namespace tercet::impl
