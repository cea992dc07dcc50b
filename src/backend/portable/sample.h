// From grid coordinates to pixels.
#pragma once

#include "backend/portable/prelude.h"

TERCET_NAMESPACE_BEGIN

enum { kPadZeros = 0, kPadBorder = 1, kPadReflection = 2 };

// The core has shown that a plane with a margin of one pixel, and a grid's points, fit an int.
TERCET_STRUCT(Sampling) {
  int channels;
  int height;
  int width;
  int grid_height;
  int grid_width;
  int padding;
  int align_corners;
};

// Pixels for each unit of a grid coordinate.
TERCET_REAL_FUNCTION Real half_extent(Real length, int align_corners) {
  return (align_corners ? length - 1 : length) * (Real)0.5f;
}

// The pixel position that a grid coordinate reads, and its derivative. The result is NaN or lies in
// -2..length+1, so that it is safe to convert. Past -1..length it touches no pixel.
TERCET_REAL_FUNCTION Real source_position(Real coordinate, int length, Sampling sampling,
                                          Real* slope) {
  *slope = half_extent((Real)length, sampling.align_corners);
  if (sampling.padding == kPadReflection) {
    // Mirrors stand at -1 and 1, however corners are aligned. Infinity turns into NaN here.
    coordinate -= 4 * rint(coordinate * (Real)0.25f);
    if (fabs(coordinate) > 1) {
      coordinate = (coordinate > 0 ? 2 : -2) - coordinate;
      *slope = -*slope;
    }
  }
  const Real last = (Real)(length - 1);
  const Real low = sampling.padding == kPadZeros ? -2 : 0;
  const Real high = sampling.padding == kPadZeros ? last + 2 : last;

  // An axis of one aligned pixel has no extent, and infinity times zero would be NaN.
  const bool is_infinite = fabs(coordinate) == (Real)INFINITY;
  const Real position = is_infinite ? coordinate : fma(coordinate, fabs(*slope), last * (Real)0.5f);
  if (position <= low || position >= high) {
    *slope = 0;
    return position <= low ? low : high;
  }
  return position;
}

// The first of the two pixels that a position lies between; it may be outside. NaN touches none.
TERCET_REAL_FUNCTION int pixel_before(Real position) {
  return is_finite(position) ? (int)floor(position) : -2;
}

// The corners come in row-major order; those outside the image are 0.
TERCET_REAL_FUNCTION Real interpolate(const Real* corners, Real right, Real down) {
  Real sum = corners[0] * ((1 - right) * (1 - down));
  sum = fma(corners[1], right * (1 - down), sum);
  sum = fma(corners[2], (1 - right) * down, sum);
  return fma(corners[3], right * down, sum);
}

// The derivatives of that by `right` and by `down`.
TERCET_REAL_FUNCTION Real slope_right(const Real* corners, Real down) {
  return fma(corners[3] - corners[2], down, (corners[1] - corners[0]) * (1 - down));
}

TERCET_REAL_FUNCTION Real slope_down(const Real* corners, Real right) {
  return fma(corners[3] - corners[1], right, (corners[2] - corners[0]) * (1 - right));
}

// The coordinate of a pixel's centre.
TERCET_REAL_FUNCTION Real grid_coordinate(Real pixel, int length, int align_corners) {
  const Real extent = half_extent((Real)length, align_corners);
  return length == 1 ? 0 : (pixel - (Real)(length - 1) * (Real)0.5f) / extent;
}

TERCET_NAMESPACE_END
