// Pooling over windows.
#include "tercet/c/pool.h"
#include "families.hpp"

namespace tercet::python {
namespace {

// Reads the stride, the padding, the dilation and ceil_mode.
template <class Options>
Options with_window(Call& call, Options options) {
  if (!call.skip_none()) options.stride = call.size("stride");
  options.padding = call.padding("padding");
  options.dilation = call.size("dilation");
  options.ceil_mode = call.flag("ceil_mode");
  return options;
}

tercet_avg_pool_options average_options(Call& call) {
  auto options = with_window(call, defaults(tercet_avg_pool_options_init));
  options.count_include_pad = call.flag("count_include_pad");
  return options;
}

template <auto function>
nb::object max_pool(Call& call) {
  const auto* x = call.array("x");
  const tercet_size2 kernel_size = call.size("kernel_size");
  auto options = with_window(call, defaults(tercet_max_pool_options_init));
  if (!call.skip_none()) options.index_dtype = call.dtype("index_dtype");
  return run(function, x, kernel_size, &options);
}

nb::object max_pool_backward(Call& call) {
  const auto* grad = call.array("grad");
  const auto* indices = call.array("indices");
  const auto [shape, ndim] = call.integers("input_shape");
  const tercet_size2 kernel_size = call.size("kernel_size");
  const auto options = with_window(call, defaults(tercet_max_pool_options_init));
  return run(tercet_max_pool2d_backward, grad, indices, shape, ndim, kernel_size, &options);
}

nb::object max_unpool(Call& call) {
  const auto* values = call.array("values");
  const auto* indices = call.array("indices");
  return run(tercet_max_unpool2d, values, indices, call.size("output_size"), nullptr);
}

nb::object avg_pool(Call& call) {
  const auto* x = call.array("x");
  const tercet_size2 kernel_size = call.size("kernel_size");
  const auto options = average_options(call);
  return run(tercet_avg_pool2d, x, kernel_size, &options);
}

nb::object avg_pool_backward(Call& call) {
  const auto* grad = call.array("grad");
  const auto [shape, ndim] = call.integers("input_shape");
  const tercet_size2 kernel_size = call.size("kernel_size");
  const auto options = average_options(call);
  return run(tercet_avg_pool2d_backward, grad, shape, ndim, kernel_size, &options);
}

template <auto function>
nb::object adaptive_max_pool(Call& call) {
  const auto* x = call.array("x");
  const tercet_size2 output_size = call.size("output_size");
  auto options = defaults(tercet_adaptive_max_pool_options_init);
  if (!call.skip_none()) options.index_dtype = call.dtype("index_dtype");
  return run(function, x, output_size, &options);
}

nb::object adaptive_max_pool_backward(Call& call) {
  const auto* grad = call.array("grad");
  const auto* indices = call.array("indices");
  const auto [shape, ndim] = call.integers("input_shape");
  return run(tercet_adaptive_max_pool2d_backward, grad, indices, shape, ndim, nullptr);
}

}  // namespace

void define_pool(nb::module_& module) {
  define(module, {
                     {"max_pool2d", max_pool<tercet_max_pool2d>},
                     {"max_pool2d_with_argmax", max_pool<tercet_max_pool2d_with_argmax>},
                     {"max_pool2d_backward", max_pool_backward},
                     {"max_unpool2d", max_unpool},
                     {"avg_pool2d", avg_pool},
                     {"avg_pool2d_backward", avg_pool_backward},
                     {"adaptive_max_pool2d", adaptive_max_pool<tercet_adaptive_max_pool2d>},
                     {"adaptive_max_pool2d_with_argmax",
                      adaptive_max_pool<tercet_adaptive_max_pool2d_with_argmax>},
                     {"adaptive_max_pool2d_backward", adaptive_max_pool_backward},
                 });
}

}  // namespace tercet::python
