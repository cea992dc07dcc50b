// The records and settings that SIFT's stages exchange.
#pragma once

#include "backend/portable/prelude.h"

TERCET_NAMESPACE_BEGIN

enum {
  kSiftMaxOctaves = 16,  // Enough for the largest plane.
  kSiftBorder = 5,       // Pixels at the edge of each octave that hold no keypoint.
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

// Holds layers + 3 Gaussian levels, one after the other.
TERCET_STRUCT(SiftOctave) {
  int64_t offset;  // Of its first level in the pyramid's buffer.
  int height;
  int width;
};

TERCET_STRUCT(SiftCriteria) {
  int layers;
  float sigma;         // Of each octave's first level, in that octave's pixels.
  float min_contrast;  // Of a refined extremum.
  float edge_ratio;    // The greatest ratio of principal curvatures.
};

TERCET_STRUCT(SiftPyramid) {
  SiftOctave octaves[kSiftMaxOctaves];
  int octave_count;
  int upscale;
  SiftCriteria criteria;
};

// A pixel of the difference between Gaussian levels layer + 1 and layer.
TERCET_STRUCT(SiftSite) {
  int octave;
  int layer;
  int y;
  int x;
};

// Measured in its octave's pixels.
TERCET_STRUCT(SiftKeypoint) {
  float response;
  int octave;
  int level;  // The Gaussian level that is nearest to its scale.
  float y;
  float x;
  float sigma;
  float angle;
};

TERCET_FUNCTION int64_t sift_level_size(SiftOctave octave) {
  return (int64_t)octave.height * octave.width;
}

TERCET_FUNCTION int64_t sift_level_offset(SiftOctave octave, int level) {
  return octave.offset + level * sift_level_size(octave);
}

TERCET_NAMESPACE_END
