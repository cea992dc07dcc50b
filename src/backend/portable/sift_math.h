// The elementary functions that SIFT needs. A device's own differ from the next one's in the last
// bits, so these are polynomials, good to about 1e-5.
#pragma once

#include "backend/portable/prelude.h"

TERCET_NAMESPACE_BEGIN

#define TERCET_TAU 6.2831853f

// atan(t) / (2 pi t) for t in 0..1, by rising powers of t * t.
#define TERCET_ATAN_0 (0.9998660f / TERCET_TAU)
#define TERCET_ATAN_1 (-0.3302995f / TERCET_TAU)
#define TERCET_ATAN_2 (0.1801410f / TERCET_TAU)
#define TERCET_ATAN_3 (-0.0851330f / TERCET_TAU)
#define TERCET_ATAN_4 (0.0208351f / TERCET_TAU)

// atan2(y, x) in turns, from 0 to 1.
TERCET_FUNCTION float sift_direction(float y, float x) {
  const bool is_steep = fabs(y) > fabs(x);
  const float t = is_steep ? fabs(x) / fabs(y) : fabs(y) / fabs(x);
  const float s = t * t;
  float turn = fma(fma(fma(TERCET_ATAN_4, s, TERCET_ATAN_3), s, TERCET_ATAN_2), s, TERCET_ATAN_1);
  turn = fma(turn, s, TERCET_ATAN_0) * t;
  if (is_steep) turn = 0.25f - turn;
  if (x < 0) turn = 0.5f - turn;
  return y < 0 ? 1 - turn : turn;
}

// exp(8 * eighth), for results from 0.001 to 4.
TERCET_FUNCTION float sift_exp8(float eighth) {
  float power =
      fma(fma(fma(fma(1.f / 24, eighth, 1.f / 6), eighth, 0.5f), eighth, 1.f), eighth, 1.f);
  power *= power;
  power *= power;
  return power * power;
}

// For angles from 0 to 2 pi.
TERCET_FUNCTION void sift_sincos(float angle, float* sine, float* cosine) {
  const float x = angle * 0.125f;
  const float q = x * x;
  float s = x * fma(fma(fma(-1.f / 5040, q, 1.f / 120), q, -1.f / 6), q, 1.f);
  float c = fma(fma(fma(fma(1.f / 40320, q, -1.f / 720), q, 1.f / 24), q, -0.5f), q, 1.f);
  for (int doubling = 0; doubling < 3; ++doubling) {
    const float next = 2 * s * c;
    c = (c - s) * (c + s);
    s = next;
  }
  *sine = s;
  *cosine = c;
}

TERCET_NAMESPACE_END
