// The ops on images: windows, pooling, sampling and SIFT.
#include "families.hpp"
#include "tercet/c/blur.h"
#include "tercet/c/conv.h"
#include "tercet/c/pool.h"
#include "tercet/c/roi.h"
#include "tercet/c/sample.h"
#include "tercet/c/sift.h"
#include "tercet/c/unwrap.h"

namespace tercet::python {
namespace {

template <auto function>
nb::object patches(Call& call, const char* window_name) {
  const auto* x = call.array("x");
  const tercet_size2 window = call.size(window_name);
  auto options = defaults(tercet_window_options_init);
  options.stride = call.size("stride");
  options.padding = call.padding("padding");
  options.dilation = call.size("dilation");
  options.ceil_mode = call.flag("ceil_mode");
  return run(function, x, window, &options);
}

nb::object unwrap(Call& call) { return patches<tercet_unwrap>(call, "window"); }
nb::object unfold(Call& call) { return patches<tercet_unfold>(call, "kernel_size"); }

nb::object conv2d(Call& call) {
  const auto* x = call.array("x");
  const auto* weight = call.array("weight");
  auto options = defaults(tercet_conv2d_options_init);
  options.bias = call.optional_array("bias");
  options.stride = call.size("stride");
  options.padding = call.padding("padding");
  options.dilation = call.size("dilation");
  options.groups = call.integer("groups");
  return run(tercet_conv2d, x, weight, &options);
}

nb::object gaussian_blur(Call& call) {
  const auto* x = call.array("x");
  return run(tercet_gaussian_blur, x, call.real("sigma"), nullptr);
}

template <auto function>
nb::object max_pool(Call& call) {
  const auto* x = call.array("x");
  const tercet_size2 kernel_size = call.size("kernel_size");
  auto options = defaults(tercet_max_pool_options_init);
  if (!call.skip_none()) options.stride = call.size("stride");
  options.padding = call.padding("padding");
  options.dilation = call.size("dilation");
  options.ceil_mode = call.flag("ceil_mode");
  if (!call.skip_none()) options.index_dtype = call.dtype("index_dtype");
  return run(function, x, kernel_size, &options);
}

nb::object roi_pool(Call& call) {
  const auto* x = call.array("x");
  const auto* rois = call.array("rois");
  const tercet_size2 output_size = call.size("output_size");
  auto options = defaults(tercet_roi_pool_options_init);
  options.spatial_scale = call.real("spatial_scale");
  return run(tercet_roi_pool, x, rois, output_size, &options);
}

tercet_grid_sample_options sample_options(Call& call) {
  auto options = defaults(tercet_grid_sample_options_init);
  options.mode = call.choice("mode", {"bilinear"});
  options.padding_mode = call.choice("padding_mode", {"zeros", "border", "reflection"});
  options.align_corners = call.flag("align_corners");
  return options;
}

nb::object grid_sample(Call& call) {
  const auto* x = call.array("x");
  const auto* grid = call.array("grid");
  const auto options = sample_options(call);
  return run(tercet_grid_sample, x, grid, &options);
}

nb::object grid_sample_backward(Call& call) {
  const auto* grad = call.array("grad");
  const auto* x = call.array("x");
  const auto* grid = call.array("grid");
  const auto options = sample_options(call);
  return run(tercet_grid_sample_backward, grad, x, grid, &options);
}

nb::object affine_grid(Call& call) {
  const auto* theta = call.array("theta");
  const auto [size, length] = call.integers("size");
  auto options = defaults(tercet_affine_grid_options_init);
  options.align_corners = call.flag("align_corners");
  return run(tercet_affine_grid, theta, size, length, &options);
}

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

void define_image(nb::module_& module) {
  define(module, {
                     {"unwrap", unwrap},
                     {"unfold", unfold},
                     {"conv2d", conv2d},
                     {"gaussian_blur", gaussian_blur},
                     {"max_pool2d", max_pool<tercet_max_pool2d>},
                     {"max_pool2d_with_argmax", max_pool<tercet_max_pool2d_with_argmax>},
                     {"roi_pool", roi_pool},
                     {"grid_sample", grid_sample},
                     {"grid_sample_backward", grid_sample_backward},
                     {"affine_grid", affine_grid},
                     {"sift", sift},
                 });
}

}  // namespace tercet::python
