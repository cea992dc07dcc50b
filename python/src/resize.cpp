// Resizing, and adaptive average pooling.
#include "tercet/c/resize.h"
#include "families.hpp"

namespace tercet::python {
namespace {

tercet_resize_options resize_options(Call& call) {
  auto options = defaults(tercet_resize_options_init);
  options.mode = call.choice("mode", {"bilinear", "nearest", "bicubic"});
  options.align_corners = call.flag("align_corners");
  options.antialias = call.flag("antialias");
  return options;
}

nb::object resize(Call& call) {
  const auto* x = call.array("x");
  const tercet_size2 size = call.size("size");
  const auto options = resize_options(call);
  return run(tercet_resize, x, size, &options);
}

nb::object resize_backward(Call& call) {
  const auto* grad = call.array("grad");
  const auto [shape, ndim] = call.integers("input_shape");
  const auto options = resize_options(call);
  return run(tercet_resize_backward, grad, shape, ndim, &options);
}

nb::object adaptive_avg_pool2d(Call& call) {
  const auto* x = call.array("x");
  return run(tercet_adaptive_avg_pool2d, x, call.size("output_size"), nullptr);
}

nb::object adaptive_avg_pool2d_backward(Call& call) {
  const auto* grad = call.array("grad");
  const auto [shape, ndim] = call.integers("input_shape");
  return run(tercet_adaptive_avg_pool2d_backward, grad, shape, ndim, nullptr);
}

}  // namespace

void define_resize(nb::module_& module) {
  define(module, {
                     {"resize", resize},
                     {"resize_backward", resize_backward},
                     {"adaptive_avg_pool2d", adaptive_avg_pool2d},
                     {"adaptive_avg_pool2d_backward", adaptive_avg_pool2d_backward},
                 });
}

}  // namespace tercet::python
