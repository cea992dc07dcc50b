#include "tercet/c/color.h"

#include "api/boundary.hpp"
#include "ops/color.hpp"

using namespace tercet::impl;

tercet_status tercet_rgb_to_gray(const tercet_array* image, tercet_array** result) {
  return return_array("rgb_to_gray", result, [&] { return rgb_to_gray(array_of("image", image)); });
}
