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

/// A gradient that is not needed is not computed, and its member of the result holds no array.
struct GridSampleNeeds {
  bool need_grad_x = true;
  bool need_grad_grid = true;
};

struct SpatialTransformerNeeds {
  bool need_grad_x = true;
  bool need_grad_theta = true;
};

struct GridSampleGradients {
  Array grad_x;
  Array grad_grid;
};

struct SpatialTransformerGradients {
  Array grad_x;
  Array grad_theta;
};

struct WarpPerspectiveOptions {
  Interpolation mode = Interpolation::bilinear;
  PaddingMode padding_mode = PaddingMode::zeros;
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

inline tercet_affine_grid_options affine_grid_options(const AffineGridOptions& options) {
  tercet_affine_grid_options raw = defaults(tercet_affine_grid_options_init);
  raw.align_corners = options.align_corners;
  return raw;
}

template <class Gradients, class Function>
Gradients sampling_gradients(Function function, const Array& grad, const Array& x, const Array& map,
                             const GridSampleOptions& options, bool need_x, bool need_map) {
  const tercet_grid_sample_options raw = grid_sample_options(options);
  tercet_array* grad_x = nullptr;
  tercet_array* grad_map = nullptr;
  check(function(grad.handle(), x.handle(), map.handle(), &raw, need_x ? &grad_x : nullptr,
                 need_map ? &grad_map : nullptr));
  return {Array(grad_x), Array(grad_map)};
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
                                                const GridSampleOptions& options = {},
                                                GridSampleNeeds needs = {}) {
  return detail::sampling_gradients<GridSampleGradients>(
      tercet_grid_sample_backward, grad, x, grid, options, needs.need_grad_x, needs.need_grad_grid);
}

/// theta is [N, 2, 3], and size is {H, W} or {N, C, H, W}. The result is [N, H, W, 2].
inline Array affine_grid(const Array& theta, const Shape& size,
                         const AffineGridOptions& options = {}) {
  const tercet_affine_grid_options raw = detail::affine_grid_options(options);
  return detail::make_array(tercet_affine_grid, theta.handle(), size.data(), detail::length(size),
                            &raw);
}

/// From the gradient of that result to theta's.
inline Array affine_grid_backward(const Array& grad, const AffineGridOptions& options = {}) {
  const tercet_affine_grid_options raw = detail::affine_grid_options(options);
  return detail::make_array(tercet_affine_grid_backward, grad.handle(), &raw);
}

/// grid_sample at the points of affine_grid, which are not stored.
inline Array spatial_transformer(const Array& x, const Array& theta, const Shape& size,
                                 const GridSampleOptions& options = {}) {
  const tercet_grid_sample_options raw = detail::grid_sample_options(options);
  return detail::make_array(tercet_spatial_transformer, x.handle(), theta.handle(), size.data(),
                            detail::length(size), &raw);
}

inline SpatialTransformerGradients spatial_transformer_backward(
    const Array& grad, const Array& x, const Array& theta, const GridSampleOptions& options = {},
    SpatialTransformerNeeds needs = {}) {
  return detail::sampling_gradients<SpatialTransformerGradients>(
      tercet_spatial_transformer_backward, grad, x, theta, options, needs.need_grad_x,
      needs.need_grad_theta);
}

/// x is [H, W], [C, H, W] or [N, C, H, W]. The homography is [3, 3] or [N, 3, 3], and maps input
/// pixels to output pixels, whose centres lie on integers.
inline Array warp_perspective(const Array& x, const Array& homography, Size2 size,
                              const WarpPerspectiveOptions& options = {}) {
  tercet_warp_perspective_options raw = detail::defaults(tercet_warp_perspective_options_init);
  raw.mode = static_cast<tercet_interpolation>(options.mode);
  raw.padding_mode = static_cast<tercet_padding_mode>(options.padding_mode);
  return detail::make_array(tercet_warp_perspective, x.handle(), homography.handle(), size, &raw);
}

}  // namespace tercet
