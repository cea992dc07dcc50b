// SIFT, after Lowe, "Distinctive Image Features from Scale-Invariant Keypoints" (2004).
#pragma once

#include "core/array.hpp"

namespace tercet::impl {

struct SiftOptions {
  int layers;
  double contrast_threshold;
  double edge_threshold;
  double sigma;
  bool upscale;
};

struct Features {
  Array xy, scale, angle, response, descriptors;
};

Features sift(const Array& image, const SiftOptions& options);

}  // namespace tercet::impl
