#include "tercet/c/resize.h"

#include "api/boundary.hpp"
#include "api/interpolation.hpp"
#include "ops/resize.hpp"

using namespace tercet::impl;

namespace {

constexpr tercet_resize_options kResizeDefaults{.struct_size = sizeof kResizeDefaults,
                                                .mode = TERCET_INTERPOLATION_BILINEAR,
                                                .align_corners = 0,
                                                .antialias = 0,
                                                .reserved = 0};

constexpr tercet_adaptive_avg_pool_options kPoolDefaults{.struct_size = sizeof kPoolDefaults};

ResizeOptions resize_options(const tercet_resize_options* options) {
  const tercet_resize_options chosen = options_of(options, kResizeDefaults);
  return {.mode = interpolation_of(chosen.mode),
          .align_corners = chosen.align_corners != 0,
          .antialias = chosen.antialias != 0};
}

}  // namespace

tercet_status tercet_resize_options_init(tercet_resize_options* options, size_t size) {
  return init_options("resize_options_init", options, size, kResizeDefaults);
}

tercet_status tercet_adaptive_avg_pool_options_init(tercet_adaptive_avg_pool_options* options,
                                                    size_t size) {
  return init_options("adaptive_avg_pool_options_init", options, size, kPoolDefaults);
}

tercet_status tercet_resize(const tercet_array* x, tercet_size2 size,
                            const tercet_resize_options* options, tercet_array** result) {
  return return_array("resize", result, [&] {
    return resize(array_of("x", x), size_of(size), resize_options(options));
  });
}

tercet_status tercet_resize_backward(const tercet_array* grad, const int64_t* input_shape,
                                     int32_t ndim, const tercet_resize_options* options,
                                     tercet_array** result) {
  return return_array("resize_backward", result, [&] {
    return resize_backward(array_of("grad", grad), dims_of("input_shape", input_shape, ndim),
                           resize_options(options));
  });
}

tercet_status tercet_adaptive_avg_pool2d(const tercet_array* x, tercet_size2 output_size,
                                         const tercet_adaptive_avg_pool_options* options,
                                         tercet_array** result) {
  return return_array("adaptive_avg_pool2d", result, [&] {
    options_of(options, kPoolDefaults);
    return adaptive_avg_pool2d(array_of("x", x), size_of(output_size));
  });
}

tercet_status tercet_adaptive_avg_pool2d_backward(const tercet_array* grad,
                                                  const int64_t* input_shape, int32_t ndim,
                                                  const tercet_adaptive_avg_pool_options* options,
                                                  tercet_array** result) {
  return return_array("adaptive_avg_pool2d_backward", result, [&] {
    options_of(options, kPoolDefaults);
    return adaptive_avg_pool2d_backward(array_of("grad", grad),
                                        dims_of("input_shape", input_shape, ndim));
  });
}
