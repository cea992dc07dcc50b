#pragma once

#include "backend/roi.hpp"

namespace tercet::impl {

struct RoiAlignKernels : Interface {
  virtual ~RoiAlignKernels() = default;

  // The features are [N, H, W, C]: dense, or if planar a view of a dense [N, C, H, W]. Both give
  // the same bits. The boxes are [K, 5], in the dtype that the features are computed in. The values
  // are [K, C, rows, columns].
  virtual void roi_align(Launch& launch, const View& features, bool is_planar, const View& boxes,
                         const View& values, const RoiOptions& options) const = 0;

  virtual void roi_align_backward(Launch& launch, const RoiGradients& arrays,
                                  const RoiOptions& options) const = 0;
};

}  // namespace tercet::impl
