// Regions of interest.
#include "tercet/c/roi.h"
#include "families.hpp"
#include "tercet/c/nms.h"

namespace tercet::python {
namespace {

tercet_roi_pool_options pool_options(Call& call) {
  auto options = defaults(tercet_roi_pool_options_init);
  options.spatial_scale = call.real("spatial_scale");
  return options;
}

tercet_roi_align_options align_options(Call& call) {
  auto options = defaults(tercet_roi_align_options_init);
  options.spatial_scale = call.real("spatial_scale");
  options.sampling_ratio = call.integer("sampling_ratio");
  options.aligned = call.flag("aligned");
  return options;
}

nb::object roi_pool(Call& call) {
  const auto* x = call.array("x");
  const auto* rois = call.array("rois");
  const tercet_size2 output_size = call.size("output_size");
  const auto options = pool_options(call);
  return run(tercet_roi_pool, x, rois, output_size, &options);
}

nb::object roi_pool_backward(Call& call) {
  const auto* grad = call.array("grad");
  const auto* rois = call.array("rois");
  const auto* argmax = call.array("argmax");
  const auto [shape, ndim] = call.integers("input_shape");
  const auto options = pool_options(call);
  return run(tercet_roi_pool_backward, grad, rois, argmax, shape, ndim, &options);
}

nb::object roi_align(Call& call) {
  const auto* x = call.array("x");
  const auto* rois = call.array("rois");
  const tercet_size2 output_size = call.size("output_size");
  const auto options = align_options(call);
  return run(tercet_roi_align, x, rois, output_size, &options);
}

nb::object roi_align_backward(Call& call) {
  const auto* grad = call.array("grad");
  const auto* rois = call.array("rois");
  const auto [shape, ndim] = call.integers("input_shape");
  const auto options = align_options(call);
  return run(tercet_roi_align_backward, grad, rois, shape, ndim, &options);
}

nb::object nms(Call& call) {
  const auto* boxes = call.array("boxes");
  const auto* scores = call.array("scores");
  const double iou_threshold = call.real("iou_threshold");
  auto options = defaults(tercet_nms_options_init);
  options.classes = call.optional_array("classes");
  options.max_output = call.optional_integer("max_output");
  return run(tercet_nms, boxes, scores, iou_threshold, &options);
}

}  // namespace

void define_roi(nb::module_& module) {
  define(module, {
                     {"roi_pool", roi_pool},
                     {"roi_pool_backward", roi_pool_backward},
                     {"roi_align", roi_align},
                     {"roi_align_backward", roi_align_backward},
                     {"nms", nms},
                 });
}

}  // namespace tercet::python
