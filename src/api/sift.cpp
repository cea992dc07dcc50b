#include "tercet/c/sift.h"

#include "api/boundary.hpp"
#include "api/features.hpp"
#include "io/features.hpp"
#include "ops/sift.hpp"

using namespace tercet::impl;

namespace {

constexpr tercet_sift_options kDefaults{.struct_size = sizeof kDefaults,
                                        .contrast_threshold = 0.04,
                                        .edge_threshold = 10,
                                        .sigma = 1.6,
                                        .descriptor_scale = 1,
                                        .max_features = TERCET_NONE,
                                        .max_memory = TERCET_NONE,
                                        .mask = nullptr,
                                        .n_layers = 3,
                                        .upscale = 1,
                                        .upright = 0,
                                        .root = 0,
                                        .descriptors = 1,
                                        .reserved = 0};

constexpr tercet_features_origin kUnknownOrigin{.struct_size = sizeof kUnknownOrigin,
                                                .image_size = {0, 0},
                                                .options = nullptr,
                                                .orientation_applied = 0,
                                                .reserved = 0};

SiftOptions as_written(const tercet_sift_options& raw) {
  return {.layers = raw.n_layers,
          .contrast_threshold = raw.contrast_threshold,
          .edge_threshold = raw.edge_threshold,
          .sigma = raw.sigma,
          .upscale = raw.upscale != 0,
          .max_features = optional_integer(raw.max_features),
          .mask = optional_array(raw.mask),
          .upright = raw.upright != 0,
          .root = raw.root != 0,
          .descriptor_scale = raw.descriptor_scale,
          .descriptors = raw.descriptors != 0};
}

SiftOptions sift_options_of(const tercet_sift_options* given) {
  return checked(as_written(options_of(given, kDefaults)));
}

bool ask_for_the_same(tercet_sift_options a, tercet_sift_options b) {
  try {
    return are_equal(checked(as_written(a)), checked(as_written(b)));
  } catch (const Error& error) {
    if (error.fault() != Fault::value && error.fault() != Fault::type) throw;
  }
  // Options that sift refuses ask for no features, so they count as they are written.
  if (a.mask != b.mask) return false;
  a.mask = b.mask = nullptr;
  return are_equal(as_written(a), as_written(b));
}

template <class Body>
tercet_status return_features(const char* function, tercet_features** result,
                              const Body& body) noexcept {
  return guard(function, [&] {
    tercet_features*& output = required("the output pointer", result);
    output = new tercet_features(body());
  });
}

}  // namespace

tercet_features::tercet_features(Features features) : Counted(std::move(features)) {
  if (!value.options) return;
  const SiftOptions& used = *value.options;
  if (used.mask) mask = new tercet_array(*used.mask);
  options = {.struct_size = sizeof options,
             .contrast_threshold = used.contrast_threshold,
             .edge_threshold = used.edge_threshold,
             .sigma = used.sigma,
             .descriptor_scale = used.descriptor_scale,
             .max_features = used.max_features.value_or(TERCET_NONE),
             .max_memory = TERCET_NONE,
             .mask = mask,
             .n_layers = static_cast<int32_t>(used.layers),
             .upscale = used.upscale ? 1 : 0,
             .upright = used.upright ? 1 : 0,
             .root = used.root ? 1 : 0,
             .descriptors = used.descriptors ? 1 : 0,
             .reserved = 0};
}

tercet_features::~tercet_features() { release(mask); }

void tercet_features_retain(tercet_features* features) { retain(features); }
void tercet_features_release(tercet_features* features) { release(features); }

tercet_status tercet_sift_options_init(tercet_sift_options* options, size_t size) {
  return init_options("sift_options_init", options, size, kDefaults);
}

tercet_status tercet_sift_options_equal(const tercet_sift_options* a, const tercet_sift_options* b,
                                        tercet_flag* result) {
  return guard("sift_options_equal", [&] {
    tercet_flag& output = required("the output pointer", result);
    output = ask_for_the_same(options_of(a, kDefaults), options_of(b, kDefaults)) ? 1 : 0;
  });
}

tercet_status tercet_sift(const tercet_array* image, const tercet_sift_options* options,
                          tercet_features** result) {
  return return_features("sift", result, [&] {
    return sift(array_of("image", image), sift_options_of(options),
                optional_integer(options_of(options, kDefaults).max_memory));
  });
}

tercet_status tercet_features_get(const tercet_features* features, tercet_features_field field,
                                  tercet_array** result) {
  return return_array("features", result, [&] {
    const Features& found = required("features", features).value;
    switch (field) {
      case TERCET_FEATURES_XY: return found.xy;
      case TERCET_FEATURES_SCALE: return found.scale;
      case TERCET_FEATURES_ANGLE: return found.angle;
      case TERCET_FEATURES_RESPONSE: return found.response;
      case TERCET_FEATURES_DESCRIPTORS: return found.descriptors;
      default: fail(Fault::value, "{} is not a field of a feature set", field);
    }
  });
}

tercet_status tercet_features_origin_init(tercet_features_origin* origin, size_t size) {
  return init_options("features_origin_init", origin, size, kUnknownOrigin);
}

tercet_status tercet_features_get_origin(const tercet_features* features,
                                         tercet_features_origin* origin) {
  return guard("features", [&] {
    const Features& found = required("features", features).value;
    write_info(origin, {.struct_size = 0,
                        .image_size = {found.image_size.height, found.image_size.width},
                        .options = found.options ? &features->options : nullptr,
                        .orientation_applied = found.orientation_applied ? 1 : 0,
                        .reserved = 0});
  });
}

tercet_status tercet_features_create(const tercet_array* xy, const tercet_array* scale,
                                     const tercet_array* angle, const tercet_array* response,
                                     const tercet_array* descriptors,
                                     const tercet_features_origin* origin,
                                     tercet_features** result) {
  return return_features("features", result, [&] {
    const tercet_features_origin from = options_of(origin, kUnknownOrigin);
    const Array& points = array_of("xy", xy);
    Features features{.xy = points,
                      .scale = array_of("scale", scale),
                      .angle = array_of("angle", angle),
                      .response = array_of("response", response),
                      .descriptors = descriptors != nullptr
                                         ? descriptors->value
                                         : no_descriptors(points.size() / 2, points.device()),
                      .image_size = size_of(from.image_size),
                      .orientation_applied = from.orientation_applied != 0,
                      .options = std::nullopt};
    if (from.options != nullptr) features.options = sift_options_of(from.options);
    return checked(std::move(features));
  });
}

tercet_status tercet_features_take(const tercet_features* features, const tercet_array* rows,
                                   tercet_features** result) {
  return return_features("features_take", result, [&] {
    return take_rows(required("features", features).value, array_of("rows", rows));
  });
}

tercet_status tercet_save_features(const char* path, const tercet_features* features,
                                   const tercet_save_options* options) {
  return guard("save_features", [&] {
    save_features(&required("path", path), required("features", features).value,
                  options_of(options, {}).compress != 0);
  });
}

tercet_status tercet_load_features(const char* path, const tercet_load_options* options,
                                   tercet_features** result) {
  return return_features("load_features", result, [&] {
    return load_features(&required("path", path), device_of(options_of(options, {}).device));
  });
}
