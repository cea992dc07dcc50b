// Sampling at given coordinates.
#include "tercet/c/sample.h"
#include "families.hpp"

namespace tercet::python {
namespace {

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

}  // namespace

void define_sample(nb::module_& module) {
  define(module, {
                     {"grid_sample", grid_sample},
                     {"grid_sample_backward", grid_sample_backward},
                     {"affine_grid", affine_grid},
                 });
}

}  // namespace tercet::python
