// Matching features, and the homography between them.
#include "tercet/c/match.h"
#include "families.hpp"
#include "tercet/c/homography.h"

namespace tercet::python {
namespace {

nb::object match(Call& call) {
  const auto* a = call.array("descriptors_a");
  const auto* b = call.array("descriptors_b");
  auto options = defaults(tercet_match_options_init);
  options.has_ratio = !call.skip_none();
  if (options.has_ratio) options.ratio = call.real("ratio");
  options.cross_check = call.flag("cross_check");
  return run(tercet_match, a, b, &options);
}

nb::object find_homography(Call& call) {
  const auto* a = call.array("points_a");
  const auto* b = call.array("points_b");
  auto options = defaults(tercet_find_homography_options_init);
  options.threshold = call.real("threshold");
  options.seed = call.seed("an integer");

  tercet_array* raw_matrix = nullptr;
  tercet_array* raw_inliers = nullptr;
  python::invoke(tercet_find_homography, a, b, &options, &raw_matrix, &raw_inliers);
  Handle matrix(raw_matrix), inliers(raw_inliers);
  return nb::make_tuple(raw_matrix == nullptr ? nb::none() : to_python(std::move(matrix)),
                        to_python(std::move(inliers)));
}

}  // namespace

void define_match(nb::module_& module) {
  define(module, {
                     {"match", match},
                     {"find_homography", find_homography},
                 });
}

}  // namespace tercet::python
