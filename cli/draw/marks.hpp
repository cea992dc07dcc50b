// Features made visible. Each takes [3, H, W] photos on the CPU and returns [3, H, W] uint8.
#pragma once

#include "pair/alignment.hpp"
#include "tercet/array.hpp"
#include "tercet/sift.hpp"

namespace tercet::cli {

// A circle for the scale of each of the strongest features, and a line for its angle.
Array draw_keypoints(const Array& photo, const Features& features);

// The photos side by side, with a line for each of a fair sample of the matches.
Array draw_matches(const Array& a, const Array& b, const Alignment& alignment);

}  // namespace tercet::cli
