// The matrices that give points: a homography's inverse, and the gradient of an affine map.
#pragma once

#include "backend/portable/sample.h"

TERCET_NAMESPACE_BEGIN

// Scales a 3 x 3 matrix exactly, so that its greatest element is about 1.
TERCET_REAL_FUNCTION void normalize_matrix(Real* matrix) {
  Real largest = 0;
  for (int i = 0; i < 9; ++i) largest = fabs(matrix[i]) > largest ? fabs(matrix[i]) : largest;
  int exponent = 0;
  if (is_finite(largest)) frexp(largest, &exponent);
  for (int i = 0; i < 9; ++i) matrix[i] = ldexp(matrix[i], -exponent);
}

// A homography's scale is free, so its adjugate will do, and that is exact for simple matrices. The
// result is NaN if the determinant is not finite, or is lost in the rounding of its own terms.
TERCET_REAL_FUNCTION void invert_homography(TERCET_GLOBAL const Real* given,
                                            TERCET_GLOBAL Real* inverse) {
  Real matrix[9], adjugate[9];
  for (int i = 0; i < 9; ++i) matrix[i] = given[i];
  normalize_matrix(matrix);
  Real determinant = 0, terms = 0;
  for (int row = 0; row < 3; ++row) {
    const int next = (row + 1) % 3 * 3, last = (row + 2) % 3 * 3;
    for (int column = 0; column < 3; ++column) {
      const Real plus = matrix[next + (column + 1) % 3] * matrix[last + (column + 2) % 3];
      const Real minus = matrix[next + (column + 2) % 3] * matrix[last + (column + 1) % 3];
      adjugate[3 * column + row] = plus - minus;
      if (row > 0) continue;
      determinant += matrix[column] * (plus - minus);
      terms += fabs(matrix[column]) * (fabs(plus) + fabs(minus));
    }
  }
  normalize_matrix(adjugate);
  const Real rounding = (Real)(sizeof(Real) == 8 ? 0x1p-50f : 0x1p-21f);
  const bool is_regular = fabs(determinant) > rounding * terms;
  for (int i = 0; i < 9; ++i) inverse[i] = is_regular ? adjugate[i] : (Real)NAN;
}

// The grids of affine maps, cut into strips: some rows of one column, which share their x.
TERCET_STRUCT(StripPlan) {
  Divider by_width;
  Divider by_bands;
  int64_t count;
  int height;
  int rows;
  int align_corners;
};

enum { kFilledRows = 8, kSummedRows = 32 };

TERCET_FUNCTION StripPlan plan_strips(int64_t batch, int height, int width, int rows,
                                      int align_corners) {
  const int bands = (height - 1) / rows + 1;
  const StripPlan plan = {divider_of(width), divider_of(bands), batch * bands * width, height, rows,
                          align_corners};
  return plan;
}

TERCET_STRUCT(Strip) {
  int64_t image;
  int column, top, bottom;
  int number;  // In its image.
};

TERCET_FUNCTION Strip strip_at(StripPlan plan, int64_t index) {
  const Division column = divide(index, plan.by_width);
  const Division band = divide(column.quotient, plan.by_bands);
  const int top = (int)band.remainder * plan.rows;
  const Strip strip = {band.quotient, (int)column.remainder, top,
                       least(top + plan.rows, plan.height),
                       (int)(band.remainder * plan.by_width.divisor + column.remainder)};
  return strip;
}

TERCET_FUNCTION int64_t strip_point(StripPlan plan, Strip strip, int row) {
  return (strip.image * plan.height + row) * plan.by_width.divisor + strip.column;
}

// A strip's part in one row of the matrix's gradient, from the sums of its gradients along that
// axis: as they are, and times y. `parts` is [N, 2, 3, strips in an image].
TERCET_REAL_FUNCTION void write_strip_part(StripPlan plan, Strip strip, int axis, Real plain,
                                           Real by_y, TERCET_GLOBAL Real* parts) {
  const int64_t strips = plan.by_bands.divisor * plan.by_width.divisor;
  parts += (strip.image * 2 + axis) * 3 * strips + strip.number;
  parts[0] =
      plain * grid_coordinate((Real)strip.column, (int)plan.by_width.divisor, plan.align_corners);
  parts[strips] = by_y;
  parts[2 * strips] = plain;
}

TERCET_REAL_FUNCTION void sum_strip(TERCET_GLOBAL const Real* grad, TERCET_GLOBAL Real* parts,
                                    StripPlan plan, int64_t index) {
  const Strip strip = strip_at(plan, index);
  Real plain[2] = {0, 0}, by_y[2] = {0, 0};
  for (int row = strip.top; row < strip.bottom; ++row) {
    TERCET_GLOBAL const Real* pair = grad + 2 * strip_point(plan, strip, row);
    const Real y = grid_coordinate((Real)row, plan.height, plan.align_corners);
    for (int axis = 0; axis < 2; ++axis) {
      plain[axis] += pair[axis];
      by_y[axis] = fma(pair[axis], y, by_y[axis]);
    }
  }
  write_strip_part(plan, strip, 0, plain[0], by_y[0], parts);
  write_strip_part(plan, strip, 1, plain[1], by_y[1], parts);
}

TERCET_NAMESPACE_END
