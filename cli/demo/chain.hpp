// The demo's ending: two views are matched and stitched.
#pragma once

#include <optional>
#include <string>

#include "demo/steps.hpp"
#include "pair/alignment.hpp"
#include "tercet/array.hpp"
#include "transform.hpp"

namespace tercet::cli {

// [3, H, W] uint8 on the CPU.
struct Views {
  Array a, b;
  std::optional<Transform> true_b_to_a = std::nullopt;
};

// The left of the photo, and its right as a turned and tilted camera would see it.
Views two_views_of(const Array& photo);

struct Stitched {
  Alignment alignment;
  std::optional<double> error;  // In pixels, where the truth is known.
  std::optional<Array> panorama;
};

Step<Stitched> stitch_step(const Views& views);

std::string summary(const Stitched& result);
std::string agreement(const Stitched& result, const Stitched& reference);

}  // namespace tercet::cli
