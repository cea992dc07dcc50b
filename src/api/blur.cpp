#include "tercet/c/blur.h"

#include "api/boundary.hpp"
#include "ops/blur.hpp"

using namespace tercet::impl;

tercet_status tercet_gaussian_blur(const tercet_array* x, double sigma, tercet_array** result) {
  return return_array("gaussian_blur", result,
                      [&] { return gaussian_blur(array_of("x", x), sigma); });
}
