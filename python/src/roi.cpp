// Pooling over regions.
#include "tercet/c/roi.h"
#include "families.hpp"

namespace tercet::python {
namespace {

nb::object roi_pool(Call& call) {
  const auto* x = call.array("x");
  const auto* rois = call.array("rois");
  const tercet_size2 output_size = call.size("output_size");
  auto options = defaults(tercet_roi_pool_options_init);
  options.spatial_scale = call.real("spatial_scale");
  return run(tercet_roi_pool, x, rois, output_size, &options);
}

}  // namespace

void define_roi(nb::module_& module) {
  define(module, {
                     {"roi_pool", roi_pool},
                 });
}

}  // namespace tercet::python
