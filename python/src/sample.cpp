// Sampling at given coordinates.
#include "tercet/c/sample.h"
#include "families.hpp"

namespace tercet::python {
namespace {

template <class Options>
Options with_modes(Call& call, Options options) {
  options.mode = call.choice("mode", {"bilinear", "nearest", "bicubic"});
  options.padding_mode = call.choice("padding_mode", {"zeros", "border", "reflection"});
  return options;
}

tercet_affine_grid_options affine_options(Call& call) {
  auto options = defaults(tercet_affine_grid_options_init);
  options.align_corners = call.flag("align_corners");
  return options;
}

tercet_grid_sample_options sample_options(Call& call) {
  auto options = with_modes(call, defaults(tercet_grid_sample_options_init));
  options.align_corners = call.flag("align_corners");
  return options;
}

nb::object grid_sample(Call& call) {
  const auto* x = call.array("x");
  const auto* grid = call.array("grid");
  const auto options = sample_options(call);
  return run(tercet_grid_sample, x, grid, &options);
}

// A gradient that is not needed is None.
nb::object gradients(Call& call, decltype(&tercet_grid_sample_backward) function,
                     const char* map_name, const char* flag_name) {
  const auto* grad = call.array("grad");
  const auto* x = call.array("x");
  const auto* map = call.array(map_name);
  const auto options = sample_options(call);
  const bool needs_x = call.flag("need_grad_x") != 0;
  const bool needs_map = call.flag(flag_name) != 0;
  Handle grad_x, grad_map;
  python::invoke(function, grad, x, map, &options, needs_x ? grad_x.address() : nullptr,
                 needs_map ? grad_map.address() : nullptr);
  return nb::make_tuple(needs_x ? to_python(std::move(grad_x)) : nb::none(),
                        needs_map ? to_python(std::move(grad_map)) : nb::none());
}

nb::object grid_sample_backward(Call& call) {
  return gradients(call, tercet_grid_sample_backward, "grid", "need_grad_grid");
}

nb::object affine_grid(Call& call) {
  const auto* theta = call.array("theta");
  const auto [size, length] = call.integers("size");
  const auto options = affine_options(call);
  return run(tercet_affine_grid, theta, size, length, &options);
}

nb::object affine_grid_backward(Call& call) {
  const auto* grad = call.array("grad");
  const auto options = affine_options(call);
  return run(tercet_affine_grid_backward, grad, &options);
}

nb::object spatial_transformer(Call& call) {
  const auto* x = call.array("x");
  const auto* theta = call.array("theta");
  const auto [size, length] = call.integers("size");
  const auto options = sample_options(call);
  return run(tercet_spatial_transformer, x, theta, size, length, &options);
}

nb::object spatial_transformer_backward(Call& call) {
  return gradients(call, tercet_spatial_transformer_backward, "theta", "need_grad_theta");
}

nb::object warp_perspective(Call& call) {
  const auto* x = call.array("x");
  const auto* homography = call.array("homography");
  const tercet_size2 size = call.size("size");
  const auto options = with_modes(call, defaults(tercet_warp_perspective_options_init));
  return run(tercet_warp_perspective, x, homography, size, &options);
}

}  // namespace

void define_sample(nb::module_& module) {
  define(module, {
                     {"grid_sample", grid_sample},
                     {"grid_sample_backward", grid_sample_backward},
                     {"affine_grid", affine_grid},
                     {"affine_grid_backward", affine_grid_backward},
                     {"spatial_transformer", spatial_transformer},
                     {"spatial_transformer_backward", spatial_transformer_backward},
                     {"warp_perspective", warp_perspective},
                 });
}

}  // namespace tercet::python
