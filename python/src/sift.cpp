// SIFT features. Options cross as the fields of the Python class SiftOptions, in its order.
#include "tercet/c/sift.h"
#include "families.hpp"
#include "tercet/c/color.h"

namespace tercet::python {
namespace {

using Features =
    detail::Reference<tercet_features, tercet_features_retain, tercet_features_release>;

tercet_sift_options read_options(Call& call) {
  auto options = defaults(tercet_sift_options_init);
  options.n_layers = call.small_integer("n_layers");
  options.contrast_threshold = call.real("contrast_threshold");
  options.edge_threshold = call.real("edge_threshold");
  options.sigma = call.real("sigma");
  options.upscale = call.flag("upscale");
  options.max_features = call.optional_integer("max_features");
  options.mask = call.optional_array("mask");
  options.upright = call.flag("upright");
  options.root = call.flag("root");
  options.descriptor_scale = call.real("descriptor_scale");
  options.descriptors = call.flag("descriptors");
  return options;
}

nb::object fields_of(const tercet_sift_options& options) {
  const bool has_limit = options.max_features != TERCET_NONE;
  return nb::make_tuple(
      options.n_layers, options.contrast_threshold, options.edge_threshold, options.sigma,
      options.upscale != 0, has_limit ? nb::cast(options.max_features) : nb::none(),
      options.mask != nullptr ? run(tercet_ascontiguousarray, options.mask) : nb::none(),
      options.upright != 0, options.root != 0, options.descriptor_scale, options.descriptors != 0);
}

// Takes the five arrays, the image's size, orientation_applied, and None or the options.
Features read_features(Call& call) {
  const auto* xy = call.array("xy");
  const auto* scale = call.array("scale");
  const auto* angle = call.array("angle");
  const auto* response = call.array("response");
  const auto* descriptors = call.optional_array("descriptors");
  auto origin = defaults(tercet_features_origin_init);
  origin.image_size = call.size("image_size");
  origin.orientation_applied = call.flag("orientation_applied");
  tercet_sift_options options{};
  if (!call.skip_none()) {
    options = read_options(call);
    origin.options = &options;
  }
  Features features;
  invoke(tercet_features_create, xy, scale, angle, response, descriptors, &origin,
         features.address());
  return features;
}

// Gives the same, with the options as one tuple.
nb::object state_of(const Features& features) {
  nb::list state;
  for (tercet_features_field field = 0; field <= TERCET_FEATURES_DESCRIPTORS; ++field) {
    state.append(run(tercet_features_get, features.get(), field));
  }
  const auto origin = detail::query(tercet_features_get_origin, features.get());
  state.append(nb::make_tuple(origin.image_size.height, origin.image_size.width));
  state.append(origin.orientation_applied != 0);
  state.append(origin.options != nullptr ? fields_of(*origin.options) : nb::none());
  return state;
}

nb::object sift(Call& call) {
  const auto* image = call.array("image");
  tercet_sift_options options = read_options(call);
  options.max_memory = call.optional_integer("max_memory");
  Features features;
  invoke(tercet_sift, image, &options, features.address());
  return state_of(features);
}

nb::object sift_options_equal(Call& call) {
  const tercet_sift_options a = read_options(call);
  const tercet_sift_options b = read_options(call);
  tercet_flag are_equal = 0;
  invoke(tercet_sift_options_equal, &a, &b, &are_equal);
  return nb::bool_(are_equal != 0);
}

nb::object make_features(Call& call) { return state_of(read_features(call)); }

nb::object save_features(Call& call) {
  const char* path = call.path("path");
  auto options = defaults(tercet_save_options_init);
  options.compress = call.flag("compress");
  return run(tercet_save_features, path, read_features(call).get(), &options);
}

nb::object load_features(Call& call) {
  const char* path = call.path("path");
  auto options = defaults(tercet_load_options_init);
  options.device = call.device();
  Features features;
  invoke(tercet_load_features, path, &options, features.address());
  return state_of(features);
}

nb::object rgb_to_gray(Call& call) { return run(tercet_rgb_to_gray, call.array("image"), nullptr); }

}  // namespace

void define_sift(nb::module_& module) {
  define(module, {
                     {"sift", sift},
                     {"sift_options_equal", sift_options_equal},
                     {"features", make_features},
                     {"save_features", save_features},
                     {"load_features", load_features},
                     {"rgb_to_gray", rgb_to_gray},
                 });
}

}  // namespace tercet::python
