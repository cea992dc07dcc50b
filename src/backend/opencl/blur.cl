// For a short kernel, each item filters a column of a tile in registers, straight from memory. The
// tile then crosses local memory once, and each item filters four neighbours of a row. With a REACH
// of 0, the two passes are kernels of their own.
#include "backend/opencl/element.h"
#include "backend/portable/blur.h"

#if REACH > 0

enum { kWidth = GROUP - 2 * REACH, kReadRows = kBlurRows + 2 * REACH };

typedef struct __attribute__((aligned(4 * sizeof(T)))) {
  T lanes[4];
} Four;

// values[REACH + i] is the centre of sums[i]. A macro, so that every index is a constant.
#define FILTER(values, sums, count, plan)                                                        \
  TERCET_UNROLL for (int i = 0; i < (count); ++i) sums[i] = plan.weights[0] * values[REACH + i]; \
  TERCET_UNROLL for (int tap = 1; tap <= REACH; ++tap) {                                         \
    if (tap > REACH - 4 && tap > plan.radius) break;                                             \
    TERCET_UNROLL for (int i = 0; i < (count); ++i) {                                            \
      sums[i] =                                                                                  \
          fma(plan.weights[tap], values[REACH + i - tap] + values[REACH + i + tap], sums[i]);    \
    }                                                                                            \
  }

KERNEL blur_tiles(IN(T, source), OUT(T, target), BlurPlan plan, int is_packed) {
  SEEK(source), SEEK(target);
  local int row_starts[kReadRows];
  local float4 tile[kBlurRows][GROUP / 4];
  const int item = get_local_id(0);

  FOR_EACH_GROUP(index, plan.tile_count) {
    const Division plane = divide(index, plan.by_tiles);
    const Division place = divide(plane.remainder, plan.by_tiles_across);
    const int top = (int)place.quotient * kBlurRows, left = (int)place.remainder * kWidth;
    const long start = plane.quotient * (plan.height * plan.width);
    FOR_EACH_IN_GROUP(row, kReadRows) {
      const int y = clamped(row - REACH, -plan.radius, kBlurRows - 1 + plan.radius);
      row_starts[row] = mirror(top + y, plan.height) * plan.width;
    }
    SYNC();

    float sums[kBlurRows] = {0};
    if (left + item - REACH < plan.width + REACH) {
      global const T* column = source + start + mirror(left + item - REACH, plan.width);
      float values[kReadRows];
#pragma unroll
      for (int row = 0; row < kReadRows; ++row) values[row] = widen(column[row_starts[row]]);
      FILTER(values, sums, kBlurRows, plan)
    }
#pragma unroll
    for (int row = 0; row < kBlurRows; ++row) ((local float*)tile[row])[item] = sums[row];
    SYNC();

    FOR_EACH_IN_GROUP(task, kBlurRows * kWidth / 4) {
      const int row = task / (kWidth / 4), quad = task % (kWidth / 4);
      const int x = left + 4 * quad;
      if (top + row >= plan.height || x >= plan.width) continue;
      float values[4 + 2 * REACH], results[4];
#pragma unroll
      for (int i = 0; i < 1 + REACH / 2; ++i) {
        const float4 four = tile[row][quad + i];
        values[4 * i] = four.x, values[4 * i + 1] = four.y;
        values[4 * i + 2] = four.z, values[4 * i + 3] = four.w;
      }
      FILTER(values, results, 4, plan)

      global T* to = target + start + ((top + row) * plan.width + x);
      Four four;
#pragma unroll
      for (int lane = 0; lane < 4; ++lane) {
        four.lanes[lane] = narrow(results[lane]);
        if (!is_packed && x + lane < plan.width) to[lane] = four.lanes[lane];
      }
      if (is_packed) *(global Four*)to = four;
    }
  }
}

#else

KERNEL blur_down(IN(T, source), OUT(Real, target), IN(Real, weights), int radius, long count,
                 Divider by_width, Divider by_height) {
  SEEK(source), SEEK(target), SEEK(weights);
  const int width = (int)by_width.divisor, height = (int)by_height.divisor;
  FOR_EACH_ITEM(index, count) {
    const int y = (int)divide(divide(index, by_width).quotient, by_height).remainder;
    global const T* column = source + (index - y * width);
    Real sum = weights[0] * widen(source[index]);
    for (int tap = 1; tap <= radius; ++tap) {
      const Real above = widen(column[mirror(y - tap, height) * width]);
      sum = fma(weights[tap], above + widen(column[mirror(y + tap, height) * width]), sum);
    }
    target[index] = sum;
  }
}

KERNEL blur_across(IN(Real, source), OUT(T, target), IN(Real, weights), int radius, long count,
                   Divider by_width) {
  SEEK(source), SEEK(target), SEEK(weights);
  const int width = (int)by_width.divisor;
  FOR_EACH_ITEM(index, count) {
    const int x = (int)divide(index, by_width).remainder;
    global const Real* row = source + (index - x);
    Real sum = weights[0] * row[x];
    for (int tap = 1; tap <= radius; ++tap) {
      sum = fma(weights[tap], row[mirror(x - tap, width)] + row[mirror(x + tap, width)], sum);
    }
    target[index] = narrow(sum);
  }
}

#endif
