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

constexpr tercet_avg_pool_options kAverageDefaults{.struct_size = sizeof kAverageDefaults,
                                                   .stride = {TERCET_NONE, TERCET_NONE},
                                                   .padding = {},
                                                   .dilation = {1, 1},
                                                   .ceil_mode = 0,
                                                   .count_include_pad = 1};

constexpr tercet_adaptive_max_pool_options kAdaptiveDefaults{
    .struct_size = sizeof kAdaptiveDefaults, .index_dtype = TERCET_INT64, .reserved = 0};

constexpr tercet_max_unpool_options kUnpoolDefaults{.struct_size = sizeof kUnpoolDefaults};

// Also the ops that give no indices refuse a number that is not a dtype.
template <class Options>
Options max_options_of(const Options* given, const Options& defaults) {
  const Options options = options_of(given, defaults);
  dtype_of(options.index_dtype);
  return options;
}

template <class Options>
Window pool_window(tercet_size2 kernel_size, Options options) {
  if (options.stride.height == TERCET_NONE) options.stride.height = kernel_size.height;
  if (options.stride.width == TERCET_NONE) options.stride.width = kernel_size.width;
  return window_of("kernel_size", kernel_size, options);
}

}  // namespace

tercet_status tercet_max_pool_options_init(tercet_max_pool_options* options, size_t size) {
  return init_options("max_pool_options_init", options, size, kDefaults);
}

tercet_status tercet_avg_pool_options_init(tercet_avg_pool_options* options, size_t size) {
  return init_options("avg_pool_options_init", options, size, kAverageDefaults);
}

tercet_status tercet_adaptive_max_pool_options_init(tercet_adaptive_max_pool_options* options,
                                                    size_t size) {
  return init_options("adaptive_max_pool_options_init", options, size, kAdaptiveDefaults);
}

tercet_status tercet_max_unpool_options_init(tercet_max_unpool_options* options, size_t size) {
  return init_options("max_unpool_options_init", options, size, kUnpoolDefaults);
}

tercet_status tercet_max_pool2d(const tercet_array* x, tercet_size2 kernel_size,
                                const tercet_max_pool_options* options, tercet_array** result) {
  return return_array("max_pool2d", result, [&] {
    return max_pool2d(array_of("x", x),
                      pool_window(kernel_size, max_options_of(options, kDefaults)));
  });
}

tercet_status tercet_max_pool2d_with_argmax(const tercet_array* x, tercet_size2 kernel_size,
                                            const tercet_max_pool_options* options,
                                            tercet_array** values, tercet_array** indices) {
  return return_arrays("max_pool2d_with_argmax", values, indices, [&] {
    const tercet_max_pool_options chosen = max_options_of(options, kDefaults);
    return max_pool2d_with_argmax(array_of("x", x), pool_window(kernel_size, chosen),
                                  dtype_of(chosen.index_dtype));
  });
}

tercet_status tercet_max_pool2d_backward(const tercet_array* grad, const tercet_array* indices,
                                         const int64_t* input_shape, int32_t ndim,
                                         tercet_size2 kernel_size,
                                         const tercet_max_pool_options* options,
                                         tercet_array** result) {
  return return_array("max_pool2d_backward", result, [&] {
    return max_pool2d_backward(array_of("grad", grad), array_of("indices", indices),
                               dims_of("input_shape", input_shape, ndim),
                               pool_window(kernel_size, max_options_of(options, kDefaults)));
  });
}

tercet_status tercet_max_unpool2d(const tercet_array* values, const tercet_array* indices,
                                  tercet_size2 output_size,
                                  const tercet_max_unpool_options* options, tercet_array** result) {
  return return_array("max_unpool2d", result, [&] {
    options_of(options, kUnpoolDefaults);
    return max_unpool2d(array_of("values", values), array_of("indices", indices),
                        size_of(output_size));
  });
}

tercet_status tercet_avg_pool2d(const tercet_array* x, tercet_size2 kernel_size,
                                const tercet_avg_pool_options* options, tercet_array** result) {
  return return_array("avg_pool2d", result, [&] {
    const tercet_avg_pool_options chosen = options_of(options, kAverageDefaults);
    return avg_pool2d(array_of("x", x), pool_window(kernel_size, chosen),
                      chosen.count_include_pad != 0);
  });
}

tercet_status tercet_avg_pool2d_backward(const tercet_array* grad, const int64_t* input_shape,
                                         int32_t ndim, tercet_size2 kernel_size,
                                         const tercet_avg_pool_options* options,
                                         tercet_array** result) {
  return return_array("avg_pool2d_backward", result, [&] {
    const tercet_avg_pool_options chosen = options_of(options, kAverageDefaults);
    return avg_pool2d_backward(array_of("grad", grad), dims_of("input_shape", input_shape, ndim),
                               pool_window(kernel_size, chosen), chosen.count_include_pad != 0);
  });
}

tercet_status tercet_adaptive_max_pool2d(const tercet_array* x, tercet_size2 output_size,
                                         const tercet_adaptive_max_pool_options* options,
                                         tercet_array** result) {
  return return_array("adaptive_max_pool2d", result, [&] {
    max_options_of(options, kAdaptiveDefaults);
    return adaptive_max_pool2d(array_of("x", x), size_of(output_size));
  });
}

tercet_status tercet_adaptive_max_pool2d_with_argmax(
    const tercet_array* x, tercet_size2 output_size,
    const tercet_adaptive_max_pool_options* options, tercet_array** values,
    tercet_array** indices) {
  return return_arrays("adaptive_max_pool2d_with_argmax", values, indices, [&] {
    return adaptive_max_pool2d_with_argmax(
        array_of("x", x), size_of(output_size),
        dtype_of(max_options_of(options, kAdaptiveDefaults).index_dtype));
  });
}

tercet_status tercet_adaptive_max_pool2d_backward(const tercet_array* grad,
                                                  const tercet_array* indices,
                                                  const int64_t* input_shape, int32_t ndim,
                                                  const tercet_adaptive_max_pool_options* options,
                                                  tercet_array** result) {
  return return_array("adaptive_max_pool2d_backward", result, [&] {
    max_options_of(options, kAdaptiveDefaults);
    return adaptive_max_pool2d_backward(array_of("grad", grad), array_of("indices", indices),
                                        dims_of("input_shape", input_shape, ndim));
  });
}
