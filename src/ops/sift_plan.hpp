// SIFT's scale space, and how it is cut into tiles that fit a bound on memory.
#pragma once

#include <cstdint>
#include <vector>

#include "backend/portable/sift_types.h"
#include "ops/features.hpp"

namespace tercet::impl {

struct ScaleSpace {
  std::vector<Size2> octaves;              // Each halves the last, while a keypoint still fits.
  std::vector<double> first_blur;          // From the image to the first level.
  std::vector<std::vector<double>> steps;  // From each level to the next, in every octave.
  std::int64_t layers;
  std::int64_t patch_radius;  // How far from its site a keypoint's angle and descriptor read.
  std::int64_t input_bytes;   // Of the copies that may be made of each pixel that the image gives.
  bool upscale;
};

ScaleSpace scale_space(const Array& image, const SiftOptions& options);

// The pyramid of one tile. Both boxes are in the pixels of its first octave.
struct Tile {
  int first_octave, end_octave;
  SiftBox core;    // Where its keypoints lie.
  SiftBox window;  // All that they depend on.
};

// Every second pixel of a box that starts on an even one.
SiftBox halved(SiftBox box);

std::int64_t pyramid_size(const ScaleSpace& space, const Tile& tile);

// A run of octaves that is worked through in tiles. They start from the image, or from the whole
// first level of the first octave, and they put together that of the next pass.
struct OctavePass {
  int first_octave, end_octave;
  std::int64_t core_side, halo;
  std::int64_t pyramid_size;  // Of its largest tile.
  std::int64_t held_bytes;    // That pyramid and the two whole levels.
  std::int64_t peak_bytes;    // With the lists of a usual photo, or other scratch.
};

std::vector<Tile> tiles_of(const ScaleSpace& space, const OctavePass& pass);

// One pass of one tile, if that fits. None at all, if nothing does.
std::vector<OctavePass> plan_passes(const ScaleSpace& space, std::int64_t max_bytes);

// The lists of keypoints start with room to spare for a photo; a dense texture makes them grow.
std::int64_t usual_capacity(std::int64_t pyramid_size);
std::int64_t search_bytes(std::int64_t pyramid_size, std::int64_t capacity);

}  // namespace tercet::impl
