#pragma once

#include "backend/launch.hpp"

namespace tercet::impl {

// How boxes map to pixels. Pooling has only a scale.
struct RoiOptions {
  double spatial_scale;
  std::int64_t sampling_ratio = 0;
  bool is_aligned = false;
};

// The arrays of a backward pass. grad and boxes have one dtype, float32 or float64.
struct RoiGradients {
  View grad;    // [K, C, rows, columns], with at most kMaxRoiPieces pieces.
  View boxes;   // [K, 5]
  View argmax;  // int32, like grad, and of any values. Only pooling reads it.
  View result;  // [N, C, H, W], of a float dtype that is computed in theirs.
};

// A piece is a box, or one part of at most 8 x 8 of its bins.
inline constexpr std::int64_t kMaxRoiPieces = std::int64_t{1} << 29;

// With this many, work runs across the channels.
inline constexpr int kManyChannels = 8;

// Features with more are planar, so that a pixel's bytes fit an int.
inline constexpr int kMostSideBySide = 1 << 27;

// Whether there is more work side by side in a bin than across the channels, as far as shapes tell.
inline bool has_few_large_planes(const Dims& image, const Dims& bins) {
  return image[1] < kManyChannels && image[2] * image[3] >= 256 * bins[2] * bins[3];
}

struct RoiKernels : Interface {
  virtual ~RoiKernels() = default;

  // The features are [N, H, W, C]: dense, or if planar a view of a dense [N, C, H, W]. They may be
  // empty. The boxes are [K, 5], float32 unless the features are float64 too. The outputs are
  // [K, C, rows, columns].
  virtual void roi_pool(Launch& launch, const View& features, bool is_planar, const View& boxes,
                        const View& values, const View& argmax, double spatial_scale) const = 0;

  // The forward pass had boxes of `box_dtype`, and its bins depend on that.
  virtual void roi_pool_backward(Launch& launch, const RoiGradients& arrays, double spatial_scale,
                                 DType box_dtype) const = 0;
};

}  // namespace tercet::impl
