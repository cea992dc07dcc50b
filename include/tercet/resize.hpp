// Changing the size of [..., H, W] images of a float dtype or uint8, by interpolation or by
// averaging. The backward passes take floats, and give the same bits on every run.
#pragma once

#include "tercet/array.hpp"
#include "tercet/c/resize.h"
#include "tercet/sample.hpp"
#include "tercet/size.hpp"

namespace tercet {

/// Nearest takes neither flag.
struct ResizeOptions {
  Interpolation mode = Interpolation::bilinear;
  bool align_corners = false;  ///< Maps the corner pixels' centres to each other.
  bool antialias = false;      ///< Widens the filter by the ratio when shrinking.
};

namespace detail {

inline tercet_resize_options resize_options(const ResizeOptions& options) {
  tercet_resize_options raw = defaults(tercet_resize_options_init);
  raw.mode = static_cast<tercet_interpolation>(options.mode);
  raw.align_corners = options.align_corners;
  raw.antialias = options.antialias;
  return raw;
}

}  // namespace detail

/// As PyTorch's interpolate, where nearest is its nearest-exact.
inline Array resize(const Array& x, Size2 size, const ResizeOptions& options = {}) {
  const tercet_resize_options raw = detail::resize_options(options);
  return detail::make_array(tercet_resize, x.handle(), size, &raw);
}

/// The gradient of x, which has input_shape, given that of resize's result.
inline Array resize_backward(const Array& grad, const Shape& input_shape,
                             const ResizeOptions& options = {}) {
  const tercet_resize_options raw = detail::resize_options(options);
  return detail::make_array(tercet_resize_backward, grad.handle(), input_shape.data(),
                            detail::length(input_shape), &raw);
}

/// Output row i is the mean of rows floor(i * H / h) up to ceil((i + 1) * H / h); columns alike.
inline Array adaptive_avg_pool2d(const Array& x, Size2 output_size) {
  return detail::make_array(tercet_adaptive_avg_pool2d, x.handle(), output_size, nullptr);
}

/// The gradient of x, which has input_shape, given that of adaptive_avg_pool2d's result.
inline Array adaptive_avg_pool2d_backward(const Array& grad, const Shape& input_shape) {
  return detail::make_array(tercet_adaptive_avg_pool2d_backward, grad.handle(), input_shape.data(),
                            detail::length(input_shape), nullptr);
}

}  // namespace tercet
