#include "tercet/c/conv.h"

#include "api/boundary.hpp"
#include "ops/conv.hpp"

using namespace tercet::impl;

namespace {

constexpr tercet_conv2d_options kDefaults{.struct_size = sizeof kDefaults,
                                          .bias = nullptr,
                                          .stride = {1, 1},
                                          .padding = {},
                                          .dilation = {1, 1},
                                          .groups = 1};

}  // namespace

tercet_status tercet_conv2d_options_init(tercet_conv2d_options* options, size_t size) {
  return init_options("conv2d_options_init", options, size, kDefaults);
}

tercet_status tercet_conv2d(const tercet_array* x, const tercet_array* weight,
                            const tercet_conv2d_options* options, tercet_array** result) {
  return return_array("conv2d", result, [&] {
    const tercet_conv2d_options given = options_of(options, kDefaults);
    const auto [top, bottom, left, right] = given.padding;
    return conv2d(array_of("x", x), array_of("weight", weight),
                  {.bias = optional_array(given.bias),
                   .stride = size_of(given.stride),
                   .padding = {top, bottom, left, right},
                   .dilation = size_of(given.dilation),
                   .groups = given.groups});
  });
}
