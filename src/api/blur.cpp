#include "tercet/c/blur.h"

#include "api/boundary.hpp"
#include "ops/blur.hpp"

using namespace tercet::impl;

namespace {

constexpr tercet_gaussian_blur_options kDefaults{.struct_size = sizeof kDefaults};

}  // namespace

tercet_status tercet_gaussian_blur_options_init(tercet_gaussian_blur_options* options,
                                                size_t size) {
  return init_options("gaussian_blur_options_init", options, size, kDefaults);
}

tercet_status tercet_gaussian_blur(const tercet_array* x, double sigma,
                                   const tercet_gaussian_blur_options* options,
                                   tercet_array** result) {
  return return_array("gaussian_blur", result, [&] {
    options_of(options, kDefaults);
    return gaussian_blur(array_of("x", x), sigma);
  });
}
