// SIFT keypoints and descriptors.
#pragma once

#include <cstdint>

#include "tercet/array.hpp"
#include "tercet/c/sift.h"

namespace tercet {

/// These mean what they do in OpenCV.
struct SiftOptions {
  int n_layers = 3;
  double contrast_threshold = 0.04;
  double edge_threshold = 10;
  double sigma = 1.6;
  bool upscale = true;  ///< Start from the image at twice its size.
};

/// The N features of one image, strongest first, on that image's device.
struct Features {
  Array xy;           ///< [N, 2] float32; pixel centres lie on integers, y points down.
  Array scale;        ///< [N] float32; sigma in input pixels.
  Array angle;        ///< [N] float32; atan2(gy, gx) in 0..2 pi.
  Array response;     ///< [N] float32.
  Array descriptors;  ///< [N, 128] uint8.

  std::int64_t size() const { return scale.size(); }
};

/// image is [H, W], or [C, H, W] with 1, 3 or 4 channels.
inline Features sift(const Array& image, const SiftOptions& options = {}) {
  tercet_sift_options raw = detail::defaults(tercet_sift_options_init);
  raw.n_layers = options.n_layers;
  raw.contrast_threshold = options.contrast_threshold;
  raw.edge_threshold = options.edge_threshold;
  raw.sigma = options.sigma;
  raw.upscale = options.upscale;

  detail::Reference<tercet_features, tercet_features_retain, tercet_features_release> found;
  detail::check(tercet_sift(image.handle(), &raw, found.address()));
  const auto get = [&](tercet_features_field field) {
    return detail::make_array(tercet_features_get, found.get(), field);
  };
  return {get(TERCET_FEATURES_XY), get(TERCET_FEATURES_SCALE), get(TERCET_FEATURES_ANGLE),
          get(TERCET_FEATURES_RESPONSE), get(TERCET_FEATURES_DESCRIPTORS)};
}

}  // namespace tercet
