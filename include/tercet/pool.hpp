// Pooling of [..., H, W] images.
#pragma once

#include "tercet/array.hpp"
#include "tercet/c/pool.h"
#include "tercet/size.hpp"

namespace tercet {

struct MaxPoolOptions {
  Size2 kernel_size = 0;       ///< Required.
  Size2 stride = TERCET_NONE;  ///< The kernel's size if not given.
  Padding padding = 0;
  Size2 dilation = 1;
  bool ceil_mode = false;
  DType index_dtype = int64;  ///< Or int32.
};

struct MaxPoolResult {
  Array values;
  Array indices;  ///< h * W + w within the maximum's own plane.
};

namespace detail {

inline tercet_max_pool_options max_pool_options(const MaxPoolOptions& options) {
  tercet_max_pool_options raw = defaults(tercet_max_pool_options_init);
  raw.stride = options.stride;
  raw.padding = options.padding;
  raw.dilation = options.dilation;
  raw.ceil_mode = options.ceil_mode;
  raw.index_dtype = static_cast<tercet_dtype>(options.index_dtype);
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

}  // namespace tercet
