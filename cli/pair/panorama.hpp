// Joining two photos.
#pragma once

#include "tercet/array.hpp"
#include "transform.hpp"

namespace tercet::cli {

struct Panorama {
  Array pixels;     // [3, H, W] on the CPU; black where neither photo reaches.
  bool is_cropped;  // Whether a part of b lay too far out to be drawn.
};

// The photos are [3, H, W] on one device, both uint8 or both uint16. The first keeps its pixels'
// places, and the second is warped onto it.
Panorama join(const Array& a, const Array& b, const Transform& a_to_b);

}  // namespace tercet::cli
