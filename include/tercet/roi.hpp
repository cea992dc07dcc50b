// Pooling and sampling over regions of interest.
#pragma once

#include <cstdint>

#include "tercet/array.hpp"
#include "tercet/c/roi.h"
#include "tercet/size.hpp"

namespace tercet {

struct RoiPoolOptions {
  detail::ByName by_name = {};
  Size2 output_size = 0;  ///< Required, but not by the backward pass, which has it from grad.
  double spatial_scale = 1.0;
};

struct RoiPoolResult {
  Array values;
  Array argmax;  ///< int32, h * W + w; -1 for an empty bin.
};

struct RoiAlignOptions {
  detail::ByName by_name = {};
  Size2 output_size = 0;  ///< Required, but not by the backward pass, which has it from grad.
  double spatial_scale = 1.0;
  std::int64_t sampling_ratio = -1;  ///< If not positive, a bin's length rounded up.
  bool aligned = false;
};

namespace detail {

inline tercet_roi_pool_options roi_options(const RoiPoolOptions& options) {
  tercet_roi_pool_options raw = defaults(tercet_roi_pool_options_init);
  raw.spatial_scale = options.spatial_scale;
  return raw;
}

inline tercet_roi_align_options roi_options(const RoiAlignOptions& options) {
  tercet_roi_align_options raw = defaults(tercet_roi_align_options_init);
  raw.spatial_scale = options.spatial_scale;
  raw.sampling_ratio = options.sampling_ratio;
  raw.aligned = options.aligned;
  return raw;
}

}  // namespace detail

/// x is [N, C, H, W], and rois is [K, 5]: image index, x1, y1, x2, y2.
inline RoiPoolResult roi_pool(const Array& x, const Array& rois, const RoiPoolOptions& options) {
  const tercet_roi_pool_options raw = detail::roi_options(options);
  return detail::make_arrays<RoiPoolResult>(tercet_roi_pool, x.handle(), rois.handle(),
                                            options.output_size, &raw);
}

/// The gradient of x. An argmax that is outside its own bin passes none.
inline Array roi_pool_backward(const Array& grad, const Array& rois, const Array& argmax,
                               const Shape& input_shape, const RoiPoolOptions& options = {}) {
  const tercet_roi_pool_options raw = detail::roi_options(options);
  return detail::make_array(tercet_roi_pool_backward, grad.handle(), rois.handle(), argmax.handle(),
                            input_shape.data(), detail::length(input_shape), &raw);
}

/// The mean of bilinear samples in each bin. x and rois are as for roi_pool.
inline Array roi_align(const Array& x, const Array& rois, const RoiAlignOptions& options) {
  const tercet_roi_align_options raw = detail::roi_options(options);
  return detail::make_array(tercet_roi_align, x.handle(), rois.handle(), options.output_size, &raw);
}

/// The gradient of x.
inline Array roi_align_backward(const Array& grad, const Array& rois, const Shape& input_shape,
                                const RoiAlignOptions& options = {}) {
  const tercet_roi_align_options raw = detail::roi_options(options);
  return detail::make_array(tercet_roi_align_backward, grad.handle(), rois.handle(),
                            input_shape.data(), detail::length(input_shape), &raw);
}

}  // namespace tercet
