// Pooling over windows.
#include "tercet/c/pool.h"
#include "families.hpp"

namespace tercet::python {
namespace {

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

}  // namespace

void define_pool(nb::module_& module) {
  define(module, {
                     {"max_pool2d", max_pool<tercet_max_pool2d>},
                     {"max_pool2d_with_argmax", max_pool<tercet_max_pool2d_with_argmax>},
                 });
}

}  // namespace tercet::python
