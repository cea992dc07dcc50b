// Sliding windows, convolution and blur.
#include "families.hpp"
#include "tercet/c/blur.h"
#include "tercet/c/conv.h"
#include "tercet/c/unwrap.h"

namespace tercet::python {
namespace {

tercet_window_options window_options(Call& call) {
  auto options = defaults(tercet_window_options_init);
  options.stride = call.size("stride");
  options.padding = call.padding("padding");
  options.dilation = call.size("dilation");
  options.ceil_mode = call.flag("ceil_mode");
  return options;
}

template <auto function>
nb::object patches(Call& call, const char* window_name) {
  const auto* x = call.array("x");
  const tercet_size2 window = call.size(window_name);
  const auto options = window_options(call);
  return run(function, x, window, &options);
}

template <auto function>
nb::object images(Call& call, const char* name, const char* window_name) {
  const auto* terms = call.array(name);
  const tercet_size2 output_size = call.size("output_size");
  const tercet_size2 window = call.size(window_name);
  const auto options = window_options(call);
  return run(function, terms, output_size, window, &options);
}

nb::object unwrap(Call& call) { return patches<tercet_unwrap>(call, "window"); }
nb::object unfold(Call& call) { return patches<tercet_unfold>(call, "kernel_size"); }
nb::object wrap(Call& call) { return images<tercet_wrap>(call, "patches", "window"); }
nb::object fold(Call& call) { return images<tercet_fold>(call, "columns", "kernel_size"); }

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

}  // namespace

void define_windows(nb::module_& module) {
  define(module, {
                     {"unwrap", unwrap},
                     {"unfold", unfold},
                     {"wrap", wrap},
                     {"fold", fold},
                     {"conv2d", conv2d},
                     {"gaussian_blur", gaussian_blur},
                 });
}

}  // namespace tercet::python
