// Pooling of [..., H, W] images.
#pragma once

#include "tercet/array.hpp"
#include "tercet/c/pool.h"
#include "tercet/size.hpp"

namespace tercet {

struct MaxPoolOptions {
  detail::ByName by_name = {};
  Size2 kernel_size = 0;       ///< Required.
  Size2 stride = TERCET_NONE;  ///< The kernel's size if not given.
  Padding padding = 0;
  Size2 dilation = 1;
  bool ceil_mode = false;
  DType index_dtype = int64;  ///< Or int32.
};

struct AvgPoolOptions {
  detail::ByName by_name = {};
  Size2 kernel_size = 0;       ///< Required.
  Size2 stride = TERCET_NONE;  ///< The kernel's size if not given.
  Padding padding = 0;
  bool ceil_mode = false;
  bool count_include_pad = true;  ///< The overhang of ceil_mode never counts.
  Size2 dilation = 1;
};

struct AdaptiveMaxPoolOptions {
  DType index_dtype = int64;  ///< Or int32.
};

struct MaxPoolResult {
  Array values;
  Array indices;  ///< h * W + w within the maximum's own plane.
};

namespace detail {

template <class Raw, class Options>
Raw with_pool_window(Raw raw, const Options& options) {
  raw.stride = options.stride;
  raw.padding = options.padding;
  raw.dilation = options.dilation;
  raw.ceil_mode = options.ceil_mode;
  return raw;
}

inline tercet_max_pool_options max_pool_options(const MaxPoolOptions& options) {
  auto raw = with_pool_window(defaults(tercet_max_pool_options_init), options);
  raw.index_dtype = static_cast<tercet_dtype>(options.index_dtype);
  return raw;
}

inline tercet_avg_pool_options avg_pool_options(const AvgPoolOptions& options) {
  auto raw = with_pool_window(defaults(tercet_avg_pool_options_init), options);
  raw.count_include_pad = options.count_include_pad;
  return raw;
}

}  // namespace detail

/// The first maximum wins, NaN is the greatest value, and padding never wins.
inline Array max_pool2d(const Array& x, const MaxPoolOptions& options) {
  const tercet_max_pool_options raw = detail::max_pool_options(options);
  return detail::make_array(tercet_max_pool2d, x.handle(), options.kernel_size, &raw);
}

inline MaxPoolResult max_pool2d_with_argmax(const Array& x, const MaxPoolOptions& options) {
  const tercet_max_pool_options raw = detail::max_pool_options(options);
  return detail::make_arrays<MaxPoolResult>(tercet_max_pool2d_with_argmax, x.handle(),
                                            options.kernel_size, &raw);
}

/// The gradient of x, which has input_shape. An index that is no pixel of its own window passes no
/// gradient.
inline Array max_pool2d_backward(const Array& grad, const Array& indices, const Shape& input_shape,
                                 const MaxPoolOptions& options) {
  const tercet_max_pool_options raw = detail::max_pool_options(options);
  return detail::make_array(tercet_max_pool2d_backward, grad.handle(), indices.handle(),
                            input_shape.data(), detail::length(input_shape), options.kernel_size,
                            &raw);
}

/// Planes of zeros, with each value at its index. Of equal indices the last wins, and one outside
/// the plane is skipped.
inline Array max_unpool2d(const Array& values, const Array& indices, Size2 output_size) {
  return detail::make_array(tercet_max_unpool2d, values.handle(), indices.handle(), output_size,
                            nullptr);
}

/// Takes floats and uint8.
inline Array avg_pool2d(const Array& x, const AvgPoolOptions& options) {
  const tercet_avg_pool_options raw = detail::avg_pool_options(options);
  return detail::make_array(tercet_avg_pool2d, x.handle(), options.kernel_size, &raw);
}

inline Array avg_pool2d_backward(const Array& grad, const Shape& input_shape,
                                 const AvgPoolOptions& options) {
  const tercet_avg_pool_options raw = detail::avg_pool_options(options);
  return detail::make_array(tercet_avg_pool2d_backward, grad.handle(), input_shape.data(),
                            detail::length(input_shape), options.kernel_size, &raw);
}

/// Output row i has rows floor(i * H / h) up to ceil((i + 1) * H / h) for its window; columns
/// alike.
inline Array adaptive_max_pool2d(const Array& x, Size2 output_size) {
  return detail::make_array(tercet_adaptive_max_pool2d, x.handle(), output_size, nullptr);
}

inline MaxPoolResult adaptive_max_pool2d_with_argmax(const Array& x, Size2 output_size,
                                                     const AdaptiveMaxPoolOptions& options = {}) {
  auto raw = detail::defaults(tercet_adaptive_max_pool_options_init);
  raw.index_dtype = static_cast<tercet_dtype>(options.index_dtype);
  return detail::make_arrays<MaxPoolResult>(tercet_adaptive_max_pool2d_with_argmax, x.handle(),
                                            output_size, &raw);
}

inline Array adaptive_max_pool2d_backward(const Array& grad, const Array& indices,
                                          const Shape& input_shape) {
  return detail::make_array(tercet_adaptive_max_pool2d_backward, grad.handle(), indices.handle(),
                            input_shape.data(), detail::length(input_shape), nullptr);
}

}  // namespace tercet
