// The weights with which sampling and resizing read between pixels.
#pragma once

#include "backend/portable/prelude.h"

TERCET_NAMESPACE_BEGIN

// The values of tercet_interpolation.
enum { kBilinear = 0, kNearest = 1, kBicubic = 2 };

// The cubic is Keys's, whose coefficient is its slope at a distance of one pixel. PyTorch and
// OpenCV interpolate with the first, and PyTorch and Pillow antialias with the second.
#define TERCET_CUBIC (-0.75f)
#define TERCET_ANTIALIASED_CUBIC (-0.5f)

// The pixels that a position reads along one axis.
TERCET_FUNCTION int taps_of(int mode) {
  if (mode == kNearest) return 1;
  return mode == kBilinear ? 2 : 4;
}

// The cubic at `distance`, and at one pixel more, for a distance in 0..1. As products, both are
// exactly 0 or 1 on a pixel's centre.
TERCET_REAL_FUNCTION Real inner_cubic(Real distance, Real coefficient) {
  return (1 - distance) * fma(fma(-2 - coefficient, distance, (Real)1), distance, (Real)1);
}

TERCET_REAL_FUNCTION Real outer_cubic(Real distance, Real coefficient) {
  return coefficient * distance * ((1 - distance) * (1 - distance));
}

// The weight of a pixel at any distance, for filters that are stretched.
TERCET_REAL_FUNCTION Real linear_weight(Real distance) {
  return fabs(distance) < 1 ? 1 - fabs(distance) : 0;
}

TERCET_REAL_FUNCTION Real cubic_weight(Real distance, Real coefficient) {
  const Real away = fabs(distance);
  if (away < 1) return inner_cubic(away, coefficient);
  return away < 2 ? outer_cubic(away - 1, coefficient) : 0;
}

// The weights of a position that lies `share` past a pixel, in 0..1. The two linear taps start at
// that pixel, and the four cubic ones at the one before it.
TERCET_REAL_FUNCTION void linear_weights(Real share, Real* weights) {
  weights[0] = 1 - share;
  weights[1] = share;
}

TERCET_REAL_FUNCTION void cubic_weights(Real share, Real coefficient, Real* weights) {
  weights[0] = outer_cubic(share, coefficient);
  weights[1] = inner_cubic(share, coefficient);
  weights[2] = inner_cubic(1 - share, coefficient);
  weights[3] = outer_cubic(1 - share, coefficient);
}

TERCET_NAMESPACE_END
