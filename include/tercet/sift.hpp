// SIFT keypoints and descriptors, and the files that hold them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "tercet/array.hpp"
#include "tercet/c/sift.h"
#include "tercet/index.hpp"
#include "tercet/npy.hpp"

namespace tercet {

/// Those that OpenCV has mean what they do there.
struct SiftOptions {
  int n_layers = 3;
  double contrast_threshold = 0.04;
  double edge_threshold = 10;
  double sigma = 1.6;
  bool upscale = true;  ///< Start from the image at twice its size.

  /// Keeps the strongest of those that pass the mask.
  std::optional<std::int64_t> max_features = std::nullopt;

  /// [H, W] or [1, H, W] of bools or integers. A feature whose nearest pixel is 0 is dropped.
  std::optional<Array> mask = std::nullopt;

  bool upright = false;         ///< Each keypoint gives one feature, of angle 0.
  bool root = false;            ///< Descriptors hold 512 * sqrt(d / sum(d)).
  double descriptor_scale = 1;  ///< Widens the window that a descriptor sums up.
  bool descriptors = true;      ///< If false, they are not computed, and their array is [N, 0].

  /// In bytes; if it is not given, 4 GiB or what the device can spare. An image that needs more is
  /// worked on in tiles, with the same result.
  std::optional<std::int64_t> max_memory = std::nullopt;
};

/// The N features of one image, on one device.
struct Features {
  Array xy;                ///< [N, 2] float32; pixel centres lie on integers, y points down.
  Array scale;             ///< [N] float32; sigma in input pixels.
  Array angle;             ///< [N] float32; atan2(gy, gx) in 0..2 pi.
  Array response;          ///< [N] float32.
  Array descriptors = {};  ///< [N, 128] uint8. If there are none, [N, 0] or no array.

  Size2 image_size = 0;  ///< 0 x 0 if it is not known.

  /// Whether the image had been turned upright, as its EXIF data says. It is the caller's to set.
  bool orientation_applied = false;

  /// Those that found the features, without max_memory.
  std::optional<SiftOptions> options = std::nullopt;

  std::int64_t size() const { return scale.size(); }

  /// Some of them: by an index, a slice, a vector of indices, or N bools.
  inline Features operator[](const Subscript& rows) const;

  inline Features to_device(Device device) const;
};

namespace detail {

using FeaturesHandle = Reference<tercet_features, tercet_features_retain, tercet_features_release>;

/// Valid as long as the options' mask.
inline tercet_sift_options sift_options(const SiftOptions& options) {
  tercet_sift_options raw = defaults(tercet_sift_options_init);
  raw.n_layers = options.n_layers;
  raw.contrast_threshold = options.contrast_threshold;
  raw.edge_threshold = options.edge_threshold;
  raw.sigma = options.sigma;
  raw.upscale = options.upscale;
  raw.max_features = or_none(options.max_features);
  raw.mask = or_null(options.mask);
  raw.upright = options.upright;
  raw.root = options.root;
  raw.descriptor_scale = options.descriptor_scale;
  raw.descriptors = options.descriptors;
  raw.max_memory = or_none(options.max_memory);
  return raw;
}

inline SiftOptions sift_options(const tercet_sift_options& raw) {
  SiftOptions options{.n_layers = raw.n_layers,
                      .contrast_threshold = raw.contrast_threshold,
                      .edge_threshold = raw.edge_threshold,
                      .sigma = raw.sigma,
                      .upscale = raw.upscale != 0,
                      .upright = raw.upright != 0,
                      .root = raw.root != 0,
                      .descriptor_scale = raw.descriptor_scale,
                      .descriptors = raw.descriptors != 0};
  if (raw.max_features != TERCET_NONE) options.max_features = raw.max_features;
  if (raw.mask != nullptr) options.mask = make_array(tercet_ascontiguousarray, raw.mask);
  return options;
}

/// Checks the members, and gives them to the C ABI.
inline FeaturesHandle features_handle(const Features& features) {
  const tercet_sift_options options = sift_options(features.options.value_or(SiftOptions()));
  tercet_features_origin origin = defaults(tercet_features_origin_init);
  origin.image_size = features.image_size;
  origin.options = features.options ? &options : nullptr;
  origin.orientation_applied = features.orientation_applied;
  FeaturesHandle handle;
  check(tercet_features_create(features.xy.handle(), features.scale.handle(),
                               features.angle.handle(), features.response.handle(),
                               features.descriptors.handle(), &origin, handle.address()));
  return handle;
}

inline Features features_of(const FeaturesHandle& handle) {
  const auto get = [&](tercet_features_field field) {
    return make_array(tercet_features_get, handle.get(), field);
  };
  const tercet_features_origin origin = query(tercet_features_get_origin, handle.get());
  Features features{.xy = get(TERCET_FEATURES_XY),
                    .scale = get(TERCET_FEATURES_SCALE),
                    .angle = get(TERCET_FEATURES_ANGLE),
                    .response = get(TERCET_FEATURES_RESPONSE),
                    .descriptors = get(TERCET_FEATURES_DESCRIPTORS),
                    .image_size = {origin.image_size.height, origin.image_size.width},
                    .orientation_applied = origin.orientation_applied != 0};
  if (origin.options != nullptr) features.options = sift_options(*origin.options);
  return features;
}

template <class Change>
Features with_arrays(Features features, const Change& change) {
  for (Array* array : {&features.xy, &features.scale, &features.angle, &features.response,
                       &features.descriptors}) {
    if (array->handle() != nullptr) *array = change(*array);
  }
  return features;
}

}  // namespace detail

inline Features Features::operator[](const Subscript& rows) const {
  const Subscripts key = scale[rows].ndim() == 0 ? Subscripts{rows, newaxis} : Subscripts(rows);
  return detail::features_of(detail::features_handle(
      detail::with_arrays(*this, [&](const Array& array) { return array[key]; })));
}

inline Features Features::to_device(Device device) const {
  Features moved =
      detail::with_arrays(*this, [&](const Array& array) { return array.to_device(device); });
  if (moved.options && moved.options->mask) {
    moved.options->mask = moved.options->mask->to_device(device);
  }
  return moved;
}

/// Whether the two ask for the same features: max_memory does not count, and masks are compared by
/// the pixels that they keep. Options that sift would refuse count as they are written.
inline bool operator==(const SiftOptions& a, const SiftOptions& b) {
  const tercet_sift_options first = detail::sift_options(a);
  const tercet_sift_options second = detail::sift_options(b);
  return detail::ask(tercet_sift_options_equal, &first, &second);
}

/// image is [H, W], or [C, H, W] with 1, 3 or 4 channels. The features come strongest first.
inline Features sift(const Array& image, const SiftOptions& options = {}) {
  const tercet_sift_options raw = detail::sift_options(options);
  detail::FeaturesHandle found;
  detail::check(tercet_sift(image.handle(), &raw, found.address()));
  return detail::features_of(found);
}

/// Writes an .npz file. No extension is added to the path, and a file that is already there is
/// replaced only once the new one is whole.
inline void save_features(const std::filesystem::path& path, const Features& features,
                          const SaveOptions& options = {}) {
  const tercet_save_options raw = detail::save_options(options);
  detail::check(tercet_save_features(path.c_str(), detail::features_handle(features).get(), &raw));
}

inline Features load_features(const std::filesystem::path& path, const LoadOptions& options = {}) {
  const tercet_load_options raw = detail::load_options(options);
  detail::FeaturesHandle loaded;
  detail::check(tercet_load_features(path.c_str(), &raw, loaded.address()));
  return detail::features_of(loaded);
}

}  // namespace tercet
