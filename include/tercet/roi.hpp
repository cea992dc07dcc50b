// Pooling over regions of interest.
#pragma once

#include "tercet/array.hpp"
#include "tercet/c/roi.h"
#include "tercet/size.hpp"

namespace tercet {

struct RoiPoolOptions {
  Size2 output_size = 0;  ///< Required.
  double spatial_scale = 1.0;
};

struct RoiPoolResult {
  Array values;
  Array argmax;  ///< int32, h * W + w; -1 for an empty bin.
};

/// x is [N, C, H, W], and rois is [K, 5]: image index, x1, y1, x2, y2.
inline RoiPoolResult roi_pool(const Array& x, const Array& rois, const RoiPoolOptions& options) {
  tercet_roi_pool_options raw = detail::defaults(tercet_roi_pool_options_init);
  raw.spatial_scale = options.spatial_scale;
  return detail::make_arrays<RoiPoolResult>(tercet_roi_pool, x.handle(), rois.handle(),
                                            options.output_size, &raw);
}

}  // namespace tercet
