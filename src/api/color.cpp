#include "tercet/c/color.h"

#include "api/boundary.hpp"
#include "ops/color.hpp"

using namespace tercet::impl;

namespace {

constexpr tercet_rgb_to_gray_options kDefaults{.struct_size = sizeof kDefaults};

}  // namespace

tercet_status tercet_rgb_to_gray_options_init(tercet_rgb_to_gray_options* options, size_t size) {
  return init_options("rgb_to_gray_options_init", options, size, kDefaults);
}

tercet_status tercet_rgb_to_gray(const tercet_array* image,
                                 const tercet_rgb_to_gray_options* options, tercet_array** result) {
  return return_array("rgb_to_gray", result, [&] {
    options_of(options, kDefaults);
    return rgb_to_gray(array_of("image", image));
  });
}
