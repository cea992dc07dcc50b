// The records and settings that SIFT's stages exchange.
#pragma once

#include "backend/portable/prelude.h"

TERCET_NAMESPACE_BEGIN

enum {
  kSiftMaxOctaves = 16,  // Enough for the largest plane.
  kSiftBorder = 5,       // Pixels at the edge of each octave that hold no keypoint.
  kSiftMaxDrift = 16,    // How far refinement may move a site, which bounds what a tile must see.
  kSiftAngleBins = 36,
  kSiftDescriptorSize = 128,
};

TERCET_STRUCT(SiftInput) {
  int height;
  int width;
  int is_color;  // Three planes, or else one.
  int upscale;
  float range;  // The value of white.
};

// Holds layers + 3 Gaussian levels, one after the other: all of each, or the same window of each.
TERCET_STRUCT(SiftOctave) {
  int64_t offset;  // Of its first level in the pyramid's buffer.
  int height;
  int width;
  int top, left;  // Of the window, in the whole octave.
};

TERCET_STRUCT(SiftBox) {
  int top, left;
  int bottom, right;  // One past the last pixel.
};

TERCET_STRUCT(SiftCriteria) {
  int layers;
  float sigma;         // Of each octave's first level, in that octave's pixels.
  float min_contrast;  // Of a refined extremum.
  float edge_ratio;    // The greatest ratio of principal curvatures.
};

TERCET_STRUCT(SiftPyramid) {
  SiftOctave octaves[kSiftMaxOctaves];
  int first_octave, end_octave;  // Those that it holds.
  SiftBox core;                  // Where it keeps keypoints, in the pixels of octave 0.
  int upscale;
  int mask_width;  // 0 if there is no mask.
  SiftCriteria criteria;
};

TERCET_STRUCT(SiftStyle) {
  float cell;  // The width of a descriptor's cell, over the keypoint's scale.
  int is_root;
};

// A pixel of the difference between Gaussian levels layer + 1 and layer, in its octave's window.
TERCET_STRUCT(SiftSite) {
  int octave;
  int layer;
  int y;
  int x;
};

// Measured in the pixels of its whole octave, so that every window rounds it alike.
TERCET_STRUCT(SiftKeypoint) {
  float response;
  int octave;
  int level;  // The Gaussian level that is nearest to its scale.
  float y;
  float x;
  float sigma;
  float angle;
  int tag;  // The driver's, to follow it through a sort.
};

// The length of an octave's pixel in the input's.
TERCET_FUNCTION float sift_spacing(int octave, int upscale) {
  return (float)(1 << octave) * (upscale ? 0.5f : 1);
}

TERCET_FUNCTION float sift_in_input(float coordinate, int octave, int upscale) {
  return coordinate * sift_spacing(octave, upscale) + (upscale ? -0.25f : 0);
}

TERCET_FUNCTION int64_t sift_level_size(SiftOctave octave) {
  return (int64_t)octave.height * octave.width;
}

TERCET_FUNCTION int64_t sift_level_offset(SiftOctave octave, int level) {
  return octave.offset + level * sift_level_size(octave);
}

TERCET_NAMESPACE_END
