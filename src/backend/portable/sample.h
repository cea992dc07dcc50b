// From a point's coordinates to the pixels that it reads, which are its taps, and their weights.
// `taps` is their number along one axis, and so stands for the mode. Kernels pass it as a constant.
#pragma once

#include "backend/portable/divider.h"
#include "backend/portable/interpolation.h"

TERCET_NAMESPACE_BEGIN

enum { kPadZeros = 0, kPadBorder = 1, kPadReflection = 2 };

// An image's "map" gives its points: it lists them, or it is a matrix of 2 x 3 or of 3 x 3.
enum { kGridMap = 0, kAffineMap = 1, kProjectiveMap = 2 };

// The channels of a photo. Their samples lie in planes, since interleaving so few would only cost.
enum { kFewChannels = 4 };

// From coordinates to pixel positions along one axis. A float holds each of these exactly.
TERCET_STRUCT(Ruler) {
  float unit;       // In pixels.
  float middle;     // The position of coordinate 0.
  float low, high;  // Nothing changes past these positions.
};

// The core has shown that a plane with a margin of two pixels, and a grid's points, fit an int.
TERCET_STRUCT(Sampling) {
  Divider by_grid_width;
  Ruler across, down;
  int channels;
  int height;
  int width;
  int grid_height;
  int grid_width;
  int taps;
  int padding;
  int align_corners;
  int map;
};

TERCET_FUNCTION int point_count(Sampling sampling) {
  return sampling.grid_height * sampling.grid_width;
}

TERCET_FUNCTION int64_t map_size(Sampling sampling) {
  if (sampling.map == kGridMap) return 2 * (int64_t)point_count(sampling);
  return sampling.map == kAffineMap ? 6 : 9;
}

// Pixels for each unit of a grid coordinate.
TERCET_REAL_FUNCTION Real half_extent(Real length, int align_corners) {
  return (align_corners ? length - 1 : length) * (Real)0.5f;
}

TERCET_REAL_FUNCTION Real middle_of(Real length) { return (length - 1) * (Real)0.5f; }

// The coordinate of a pixel's centre.
TERCET_REAL_FUNCTION Real grid_coordinate(Real pixel, int length, int align_corners) {
  const Real extent = half_extent((Real)length, align_corners);
  return length == 1 ? 0 : (pixel - middle_of((Real)length)) / extent;
}

TERCET_REAL_FUNCTION Real apply_row(TERCET_GLOBAL const Real* row, Real x, Real y) {
  return fma(row[0], x, fma(row[1], y, row[2]));
}

// Coordinates are 0 in the middle of the image. A homography's count pixels, which keeps whole
// numbers exact; the others run from -1 to 1.
TERCET_FUNCTION Ruler ruler_of(int length, Sampling sampling) {
  const int reach = sampling.taps == 4 ? 1 : 0;
  const int margin = sampling.padding == kPadZeros ? 3 : reach;
  const Ruler ruler = {
      sampling.map == kProjectiveMap ? 1 : half_extent((float)length, sampling.align_corners),
      middle_of((float)length), (float)-margin, (float)(length - 1 + margin)};
  return ruler;
}

TERCET_REAL_FUNCTION Real mirror_coordinate(Real length, Sampling sampling) {
  return sampling.map == kProjectiveMap ? length * (Real)0.5f : 1;
}

// A point at infinity in the direction of one axis is not NaN along the other.
TERCET_REAL_FUNCTION Real projected_coordinate(Real numerator, Real denominator, int length) {
  return (numerator == 0 ? 0 : numerator / denominator) - middle_of((Real)length);
}

// The pixel position that a coordinate reads, and its derivative. The result is NaN or on the
// ruler, so that it is safe to convert.
TERCET_REAL_FUNCTION Real source_position(Real coordinate, int length, Ruler ruler,
                                          Sampling sampling, Real* slope) {
  *slope = ruler.unit;
  if (sampling.padding == kPadReflection) {
    // Infinity turns into NaN here.
    const Real mirror = mirror_coordinate((Real)length, sampling);
    coordinate = fma(-4 * mirror, rint(coordinate / (4 * mirror)), coordinate);
    if (fabs(coordinate) > mirror) {
      coordinate = (coordinate > 0 ? 2 : -2) * mirror - coordinate;
      *slope = -*slope;
    }
  }

  // An axis of one aligned pixel has no extent, and infinity times zero would be NaN.
  const bool is_infinite = fabs(coordinate) == (Real)INFINITY;
  const Real position =
      is_infinite ? coordinate : fma(coordinate, (Real)ruler.unit, (Real)ruler.middle);
  if (position <= ruler.low || position >= ruler.high) {
    *slope = 0;
    return position <= ruler.low ? ruler.low : ruler.high;
  }
  return position;
}

// The first tap of a NaN, which has none inside the image.
enum { kNowhere = -4 };

// Returns the first tap, which may be outside, and gives the share for tap_weights.
TERCET_REAL_FUNCTION int first_tap(Real position, int taps, Real* share) {
  const Real pixel = taps == 1 ? rint(position) : floor(position);
  *share = position - pixel;
  return is_finite(position) ? (int)pixel - taps / 4 : (int)kNowhere;
}

// The pixel that stands in for one just outside, under border or reflection padding.
TERCET_FUNCTION int padded_pixel(int pixel, int length, Sampling sampling) {
  const int gap = sampling.align_corners ? 0 : 1;
  if (sampling.padding == kPadReflection) {
    pixel = least(greatest(pixel, -gap - pixel), 2 * (length - 1) + gap - pixel);
  }
  return clamped(pixel, 0, length - 1);
}

// Only a cubic reaches into border or reflection padding. The pixels that stand in there are among
// its own four taps, so they take over the weights, and kernels know no padding but zeros.
TERCET_REAL_FUNCTION void fold_padding(Real* weights, int first, int length, Sampling sampling) {
  if (sampling.padding == kPadZeros || (first >= 0 && first + 4 <= length)) return;
  const Real given[4] = {weights[0], weights[1], weights[2], weights[3]};
  TERCET_UNROLL
  for (int to = 0; to < 4; ++to) {
    weights[to] = given[to] * 0;  // NaN stays.
    TERCET_UNROLL
    for (int from = 0; from < 4; ++from) {
      weights[to] += padded_pixel(first + from, length, sampling) == first + to ? given[from] : 0;
    }
  }
}

// A share of NaN gives weights of NaN.
TERCET_REAL_FUNCTION void tap_weights(Real share, int taps, Real* weights) {
  if (taps == 1) weights[0] = fma(share, (Real)0, (Real)1);
  if (taps == 2) linear_weights(share, weights);
  if (taps == 4) cubic_weights(share, (Real)TERCET_CUBIC, weights);
}

// The derivatives of inner_cubic and outer_cubic, and of the weights by the share.
TERCET_REAL_FUNCTION Real inner_slope(Real distance) {
  return distance * fma((Real)(3 * TERCET_CUBIC + 6), distance, (Real)(-2 * TERCET_CUBIC - 6));
}

TERCET_REAL_FUNCTION Real outer_slope(Real distance) {
  return (Real)TERCET_CUBIC * (1 - distance) * fma((Real)-3, distance, (Real)1);
}

TERCET_REAL_FUNCTION void tap_slopes(Real share, int taps, Real* slopes) {
  if (taps == 4) {
    slopes[0] = outer_slope(share);
    slopes[1] = inner_slope(share);
    slopes[2] = -inner_slope(1 - share);
    slopes[3] = -outer_slope(1 - share);
  } else {
    slopes[0] = taps == 2 ? -1 : 0;
    slopes[1] = 1;
  }
}

TERCET_NAMESPACE_END
