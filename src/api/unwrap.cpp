#include "tercet/c/unwrap.h"

#include "api/boundary.hpp"
#include "api/window.hpp"
#include "ops/unwrap.hpp"
#include "ops/wrap.hpp"

using namespace tercet::impl;

namespace {

constexpr tercet_window_options kDefaults{.struct_size = sizeof kDefaults,
                                          .stride = {1, 1},
                                          .padding = {},
                                          .dilation = {1, 1},
                                          .ceil_mode = 0,
                                          .reserved = 0};

}  // namespace

tercet_status tercet_window_options_init(tercet_window_options* options, size_t size) {
  return init_options("window_options_init", options, size, kDefaults);
}

tercet_status tercet_unwrap(const tercet_array* x, tercet_size2 window,
                            const tercet_window_options* options, tercet_array** result) {
  return return_array("unwrap", result, [&] {
    return unwrap(array_of("x", x), window_of("window", window, options_of(options, kDefaults)));
  });
}

tercet_status tercet_unfold(const tercet_array* x, tercet_size2 kernel_size,
                            const tercet_window_options* options, tercet_array** result) {
  return return_array("unfold", result, [&] {
    return unfold(array_of("x", x),
                  window_of("kernel_size", kernel_size, options_of(options, kDefaults)));
  });
}

tercet_status tercet_wrap(const tercet_array* patches, tercet_size2 output_size,
                          tercet_size2 window, const tercet_window_options* options,
                          tercet_array** result) {
  return return_array("wrap", result, [&] {
    return wrap(array_of("patches", patches), size_of(output_size),
                window_of("window", window, options_of(options, kDefaults)));
  });
}

tercet_status tercet_fold(const tercet_array* columns, tercet_size2 output_size,
                          tercet_size2 kernel_size, const tercet_window_options* options,
                          tercet_array** result) {
  return return_array("fold", result, [&] {
    return fold(array_of("columns", columns), size_of(output_size),
                window_of("kernel_size", kernel_size, options_of(options, kDefaults)));
  });
}
