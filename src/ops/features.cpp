#include "ops/features.hpp"

#include <array>
#include <tuple>
#include <utility>

#include "backend/portable/sift_types.h"
#include "core/fail.hpp"
#include "ops/copy.hpp"
#include "ops/index.hpp"

namespace tercet::impl {
namespace {

Array checked_mask(const Array& mask) {
  if (mask.rank() != 2) check_shape("mask", mask, {1, -1, -1}, "[H, W] or [1, H, W]");
  check_kinds("mask", mask.dtype(), kWhole);
  return as_value(reshape(dense(mask, DType::bool_), {mask.shape()[-2], mask.shape()[-1]}));
}

void check_field(const char* name, const Array& field, const Dims& shape, DType dtype,
                 const Array& xy) {
  if (field.shape() != shape) {
    fail(Fault::value, "{} must have shape {}, since xy is {}, not {}", name, shape, xy.shape(),
         field.shape());
  }
  if (field.dtype() != dtype) {
    fail(Fault::type, "{} must be {}, not {}", name, dtype, field.dtype());
  }
  check_same_device("xy", xy, name, field);
}

template <class Change>
Features with_arrays(Features features, const Change& change) {
  for (Array* array : {&features.xy, &features.scale, &features.angle, &features.response,
                       &features.descriptors}) {
    *array = change(*array);
  }
  return features;
}

}  // namespace

SiftOptions checked(SiftOptions options) {
  check_range("n_layers", static_cast<double>(options.layers), 1, 32);
  check_range("contrast_threshold", options.contrast_threshold, 0, 1e9);
  check_range("edge_threshold", options.edge_threshold, 1, 1e9);
  check_range("sigma", options.sigma, 0.5, 16);
  check_range("descriptor_scale", options.descriptor_scale, 0.25, 4);
  if (const std::int64_t count = options.max_features.value_or(0); count < 0) {
    fail(Fault::value, "max_features must be 0 or more, or left out to keep all, not {}", count);
  }
  if (options.mask) options.mask = checked_mask(*options.mask);
  return options;
}

void check_mask_covers(const SiftOptions& options, Size2 image) {
  const Dims plane{image.height, image.width};
  if (options.mask && options.mask->shape() != plane) {
    fail(Fault::value, "mask must be {}, as the image is, not {}", plane, options.mask->shape());
  }
}

bool are_equal(const SiftOptions& a, const SiftOptions& b) {
  const auto numbers = [](const SiftOptions& of) {
    return std::tie(of.layers, of.contrast_threshold, of.edge_threshold, of.sigma, of.upscale,
                    of.max_features, of.upright, of.root, of.descriptor_scale, of.descriptors);
  };
  if (numbers(a) != numbers(b)) return false;
  if (!a.mask || !b.mask) return !a.mask && !b.mask;
  return a.mask->shape() == b.mask->shape() &&
         to_vector<std::byte>(*a.mask) == to_vector<std::byte>(*b.mask);
}

Array no_descriptors(std::int64_t count, Device& device) {
  return {{count, 0}, DType::uint8, device};
}

Features checked(Features features) {
  const Array& xy = features.xy;
  check_shape("xy", xy, {-1, 2}, "[N, 2]");
  const std::int64_t count = xy.shape()[0];
  const bool is_described = features.descriptors.shape() != Dims{count, 0};
  check_field("xy", xy, {count, 2}, DType::float32, xy);
  check_field("scale", features.scale, {count}, DType::float32, xy);
  check_field("angle", features.angle, {count}, DType::float32, xy);
  check_field("response", features.response, {count}, DType::float32, xy);
  check_field("descriptors", features.descriptors, {count, is_described ? kSiftDescriptorSize : 0},
              DType::uint8, xy);

  const auto [height, width] = features.image_size;
  if (height < 0 || width < 0) {
    fail(Fault::value, "image_size must not be negative, but it is {}x{}", height, width);
  }
  if (features.options) {
    features.options = checked(std::move(*features.options));
    if (height > 0 || width > 0) check_mask_covers(*features.options, features.image_size);
  }
  return with_arrays(std::move(features), as_value);
}

Features take_rows(const Features& features, const Array& rows) {
  check_shape("rows", rows, {-1}, "a vector");
  const std::array<Subscript, 1> key{rows};
  return with_arrays(features, [&](const Array& array) { return get_item(array, key); });
}

Features to_device(const Features& features, Device& device) {
  Features moved =
      with_arrays(features, [&](const Array& array) { return to_device(array, device); });
  if (moved.options && moved.options->mask) {
    moved.options->mask = to_device(*moved.options->mask, device);
  }
  return moved;
}

}  // namespace tercet::impl
