#include "tercet/c/pool.h"

#include "api/boundary.hpp"
#include "api/window.hpp"
#include "ops/pool.hpp"

using namespace tercet::impl;

namespace {

constexpr tercet_max_pool_options kDefaults{.struct_size = sizeof kDefaults,
                                            .stride = {TERCET_NONE, TERCET_NONE},
                                            .padding = {},
                                            .dilation = {1, 1},
                                            .ceil_mode = 0,
                                            .index_dtype = TERCET_INT64};

Window pool_window(tercet_size2 kernel_size, tercet_max_pool_options options) {
  if (options.stride.height == TERCET_NONE) options.stride.height = kernel_size.height;
  if (options.stride.width == TERCET_NONE) options.stride.width = kernel_size.width;
  return window_of("kernel_size", kernel_size, options);
}

}  // namespace

tercet_status tercet_max_pool_options_init(tercet_max_pool_options* options, size_t size) {
  return init_options("max_pool_options_init", options, size, kDefaults);
}

tercet_status tercet_max_pool2d(const tercet_array* x, tercet_size2 kernel_size,
                                const tercet_max_pool_options* options, tercet_array** result) {
  return return_array("max_pool2d", result, [&] {
    return max_pool2d(array_of("x", x), pool_window(kernel_size, options_of(options, kDefaults)));
  });
}

tercet_status tercet_max_pool2d_with_argmax(const tercet_array* x, tercet_size2 kernel_size,
                                            const tercet_max_pool_options* options,
                                            tercet_array** values, tercet_array** indices) {
  return return_arrays("max_pool2d_with_argmax", values, indices, [&] {
    const tercet_max_pool_options chosen = options_of(options, kDefaults);
    return max_pool2d_with_argmax(array_of("x", x), pool_window(kernel_size, chosen),
                                  dtype_of(chosen.index_dtype));
  });
}
