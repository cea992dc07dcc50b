// Sampling images at given coordinates.
#pragma once

#include <cstdint>

#include "tercet/array.hpp"
#include "tercet/c/sample.h"

namespace tercet {

enum class Interpolation : std::int32_t {
  bilinear = TERCET_INTERPOLATION_BILINEAR,
  nearest = TERCET_INTERPOLATION_NEAREST,
  bicubic = TERCET_INTERPOLATION_BICUBIC,
};

enum class PaddingMode : std::int32_t {
  zeros = TERCET_PADDING_ZEROS,
  border = TERCET_PADDING_BORDER,
  reflection = TERCET_PADDING_REFLECTION,
};

struct GridSampleOptions {
  Interpolation mode = Interpolation::bilinear;
  PaddingMode padding_mode = PaddingMode::zeros;
  bool align_corners = false;
};

struct GridSampleGradients {
  Array grad_x;
  Array grad_grid;
};

struct AffineGridOptions {
  bool align_corners = false;
};

namespace detail {

inline tercet_grid_sample_options grid_sample_options(const GridSampleOptions& options) {
  tercet_grid_sample_options raw = defaults(tercet_grid_sample_options_init);
  raw.mode = static_cast<tercet_interpolation>(options.mode);
  raw.padding_mode = static_cast<tercet_padding_mode>(options.padding_mode);
  raw.align_corners = options.align_corners;
  return raw;
}

}  // namespace detail

/// x is [N, C, H, W], and grid is [N, h, w, 2]: (x, y) in -1..1. The result is [N, C, h, w].
inline Array grid_sample(const Array& x, const Array& grid, const GridSampleOptions& options = {}) {
  const tercet_grid_sample_options raw = detail::grid_sample_options(options);
  return detail::make_array(tercet_grid_sample, x.handle(), grid.handle(), &raw);
}

/// Every run gives the same bits.
inline GridSampleGradients grid_sample_backward(const Array& grad, const Array& x,
                                                const Array& grid,
                                                const GridSampleOptions& options = {}) {
  const tercet_grid_sample_options raw = detail::grid_sample_options(options);
  return detail::make_arrays<GridSampleGradients>(tercet_grid_sample_backward, grad.handle(),
                                                  x.handle(), grid.handle(), &raw);
}

/// theta is [N, 2, 3], and size is {H, W} or {N, C, H, W}. The result is [N, H, W, 2].
inline Array affine_grid(const Array& theta, const Shape& size,
                         const AffineGridOptions& options = {}) {
  tercet_affine_grid_options raw = detail::defaults(tercet_affine_grid_options_init);
  raw.align_corners = options.align_corners;
  return detail::make_array(tercet_affine_grid, theta.handle(), size.data(), detail::length(size),
                            &raw);
}

}  // namespace tercet
