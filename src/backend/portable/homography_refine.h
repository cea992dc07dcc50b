// One Gauss-Newton step on the distances in b, with weights that fall smoothly to zero.
//
// A step solves for a correction, so its rounding is mended by the next, and float32 is enough.
// Pair i is summed in lane i % kSumLanes, and the lanes are added in order, on every device.
#pragma once

#include "backend/portable/homography.h"

TERCET_NAMESPACE_BEGIN

// The spare lane keeps the sums in different banks of local memory.
enum { kSumLanes = 128, kSumPitch = kSumLanes + 1 };

// With p = (x, y, 1) / w, the derivatives of u are (p, 0, -u p) and those of v are (0, p, -v p). So
// the normal equations need only the 6 products of p with itself, times each of 1, -u, -v and
// u^2 + v^2, and for their right side the elements of p, times 3 factors.
enum { kProducts = 6, kRightSide = 4 * kProducts, kSums = kRightSide + 3 * 3 };

// The sums lie `stride` apart.
TERCET_FUNCTION void add_pair(const Model* model, PointPair pair, float reach, float* sums,
                              int stride) {
  const Transfer t = transfer(model, pair);
  const float error = t.error * (1 / (reach * reach));
  // A weight of 0 would not cancel an infinity.
  const int is_near = is_within(t, reach);
  const float root = only_if(is_near, 1 - error * error), weight = root * root;
  const float p[3] = {only_if(is_near, t.x), only_if(is_near, t.y), only_if(is_near, t.inverse_w)};
  const float u = only_if(is_near, t.u), v = only_if(is_near, t.v);
  const float du = only_if(is_near, t.du), dv = only_if(is_near, t.dv);

  const float products[kProducts] = {p[0] * p[0], p[0] * p[1], p[1] * p[1],
                                     p[0] * p[2], p[1] * p[2], p[2] * p[2]};
  const float left[4] = {weight, -u * weight, -v * weight, (u * u + v * v) * weight};
  const float right[3] = {du * weight, dv * weight, -(u * du + v * dv) * weight};
  TERCET_UNROLL
  for (int at = 0; at < kProducts; ++at) {
    TERCET_UNROLL
    for (int factor = 0; factor < 4; ++factor) {
      sums[(factor * kProducts + at) * stride] += left[factor] * products[at];
    }
  }
  TERCET_UNROLL
  for (int at = 0; at < 9; ++at) sums[(kRightSide + at) * stride] += right[at / 3] * p[at % 3];
}

// What a GPU's thread does for one lane. `lanes` is [kSums, kSumPitch].
TERCET_FUNCTION void sum_lane(const Model* model, TERCET_GLOBAL const float* pairs, int count,
                              float reach, int lane, TERCET_LOCAL float* lanes) {
  float sums[kSums] = {0};
  for (int at = lane; at < count; at += kSumLanes) {
    add_pair(model, pair_at(pairs, count, at), reach, sums, 1);
  }
  TERCET_UNROLL
  for (int sum = 0; sum < kSums; ++sum) lanes[sum * kSumPitch + lane] = sums[sum];
}

TERCET_FUNCTION float total_of(TERCET_LOCAL const float* lanes, int sum) {
  float total = 0;
  for (int lane = 0; lane < kSumLanes; ++lane) total += lanes[sum * kSumPitch + lane];
  return total;
}

// An element of the normal matrix, for row <= column. Unknown k is in row k / 3 of the homography.
TERCET_FUNCTION float normal_element(TERCET_LOCAL const float* totals, int row, int column) {
  if (row / 3 == 0 && column / 3 == 1) return 0;
  const int factor = column / 3 == 2 ? 1 + row / 3 : 0;
  const int low = least(row % 3, column % 3), high = greatest(row % 3, column % 3);
  return totals[factor * kProducts + high * (high + 1) / 2 + low];
}

// Solves the normal equations by symmetric elimination, with a little damping. If they leave the
// model open, it stays as it is.
TERCET_FUNCTION Model stepped(Model model, TERCET_LOCAL const float* totals) {
  float matrix[kUnknowns][kUnknowns], step[kUnknowns];
  for (int row = 0; row < kUnknowns; ++row) {
    for (int column = row; column < kUnknowns; ++column) {
      matrix[row][column] = normal_element(totals, row, column);
    }
    matrix[row][row] *= 1 + 0x1p-20f;
    step[row] = totals[kRightSide + row];
  }
  for (int pivot = 0; pivot < kUnknowns; ++pivot) {
    if (!(matrix[pivot][pivot] > 0)) return model;
    for (int row = pivot + 1; row < kUnknowns; ++row) {
      const float factor = matrix[pivot][row] / matrix[pivot][pivot];
      for (int column = row; column < kUnknowns; ++column) {
        matrix[row][column] -= factor * matrix[pivot][column];
      }
      step[row] -= factor * step[pivot];
    }
  }
  for (int row = kUnknowns - 1; row >= 0; --row) {
    for (int column = row + 1; column < kUnknowns; ++column) {
      step[row] -= matrix[row][column] * step[column];
    }
    step[row] /= matrix[row][row];
    model.h[row] += step[row];
  }
  return model;
}

TERCET_NAMESPACE_END
