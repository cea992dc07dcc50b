// A set of features, and the options that found it.
#pragma once

#include <cstdint>
#include <optional>

#include "core/array.hpp"
#include "ops/checks.hpp"

namespace tercet::impl {

// All that decides which features an image has.
struct SiftOptions {
  std::int64_t layers;
  double contrast_threshold;
  double edge_threshold;
  double sigma;
  bool upscale;
  std::optional<std::int64_t> max_features;
  std::optional<Array> mask;
  bool upright;
  bool root;
  double descriptor_scale;
  bool descriptors;
};

// The result's mask is a dense [H, W] of bools, which no other library can change.
SiftOptions checked(SiftOptions options);

// Both take options that have been checked.
void check_mask_covers(const SiftOptions& options, Size2 image);
bool are_equal(const SiftOptions& a, const SiftOptions& b);

struct Features {
  Array xy, scale, angle, response, descriptors;
  Size2 image_size;  // 0 x 0 if it is not known.
  bool orientation_applied;
  std::optional<SiftOptions> options;
};

// What features without descriptors have in their place.
Array no_descriptors(std::int64_t count, Device& device);

// For features that come from a caller or a file.
Features checked(Features features);

Features take_rows(const Features& features, const Array& rows);
Features to_device(const Features& features, Device& device);

}  // namespace tercet::impl
