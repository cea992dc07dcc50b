#include "tercet/c/sift.h"

#include "api/boundary.hpp"
#include "ops/sift.hpp"

using namespace tercet::impl;

struct tercet_features : Counted<Features> {
  using Counted::Counted;
};

namespace {

constexpr tercet_sift_options kDefaults{.struct_size = sizeof kDefaults,
                                        .contrast_threshold = 0.04,
                                        .edge_threshold = 10,
                                        .sigma = 1.6,
                                        .n_layers = 3,
                                        .upscale = 1};

}  // namespace

tercet_status tercet_sift_options_init(tercet_sift_options* options, size_t size) {
  return init_options("sift_options_init", options, size, kDefaults);
}

tercet_status tercet_sift(const tercet_array* image, const tercet_sift_options* options,
                          tercet_features** result) {
  return guard("sift", [&] {
    tercet_features*& output = required("the output pointer", result);
    const tercet_sift_options chosen = options_of(options, kDefaults);
    output = new tercet_features(
        sift(array_of("image", image), {.layers = chosen.n_layers,
                                        .contrast_threshold = chosen.contrast_threshold,
                                        .edge_threshold = chosen.edge_threshold,
                                        .sigma = chosen.sigma,
                                        .upscale = chosen.upscale != 0}));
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

void tercet_features_retain(tercet_features* features) { retain(features); }
void tercet_features_release(tercet_features* features) { release(features); }
