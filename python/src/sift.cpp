// SIFT features.
#include "tercet/c/sift.h"
#include "families.hpp"

namespace tercet::python {
namespace {

// Gives the fields of the features, in the order of their C enum.
nb::object sift(Call& call) {
  const auto* image = call.array("image");
  auto options = defaults(tercet_sift_options_init);
  options.n_layers = call.small_integer("n_layers");
  options.contrast_threshold = call.real("contrast_threshold");
  options.edge_threshold = call.real("edge_threshold");
  options.sigma = call.real("sigma");
  options.upscale = call.flag("upscale");

  detail::Reference<tercet_features, tercet_features_retain, tercet_features_release> features;
  invoke(tercet_sift, image, &options, features.address());
  nb::list fields;
  for (tercet_features_field field = 0; field <= TERCET_FEATURES_DESCRIPTORS; ++field) {
    fields.append(run(tercet_features_get, features.get(), field));
  }
  return fields;
}

}  // namespace

void define_sift(nb::module_& module) {
  define(module, {
                     {"sift", sift},
                 });
}

}  // namespace tercet::python
