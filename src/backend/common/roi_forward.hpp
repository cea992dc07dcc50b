// The order in which a GPU reads the features of an ROI op.
#pragma once

#include "backend/common/roi.hpp"
#include "backend/copy.hpp"

namespace tercet::impl {

struct RoiFeatures {
  View view;
  bool is_planar;
};

// Channels that lie side by side are read several times faster. Moving them there pays if there are
// enough of them, and the boxes read the image several times over.
inline RoiFeatures arrange_features(Launch& launch, const CopyKernels& copies, const View& features,
                                    bool is_planar, const View& values) {
  const std::int64_t images = features.shape[0], channels = features.shape[3];
  const std::int64_t pixels = features.shape[1] * features.shape[2];
  const bool pays = std::min(channels, pixels) >= kManyChannels && channels <= kMostSideBySide &&
                    images > 0 && 2 * values.size() >= features.size();
  if (!is_planar || !pays) return {features, is_planar};

  const View moved = launch.scratch(features.shape, features.dtype);
  const Dims shape{images, pixels, channels};
  copies.transpose(
      launch,
      {features.memory, features.offset, features.dtype, shape, {channels * pixels, 1, pixels}},
      {moved.memory, moved.offset, moved.dtype, shape, {channels * pixels, channels, 1}});
  return {moved, false};
}

}  // namespace tercet::impl
