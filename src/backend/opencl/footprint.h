#pragma once

#include "backend/opencl/element.h"
#include "backend/portable/sample_plan.h"

// Where one grid point falls in the image, worked out once for all channels.
TERCET_STRUCT(Point) {
  Footprint footprint;
  Real right, down;
  Real slope_x, slope_y;
};

TERCET_FUNCTION Point place_point(global const Real* pair, Sampling sampling) {
  Point point;
  const Real x = source_position(pair[0], sampling.width, sampling, &point.slope_x);
  const Real y = source_position(pair[1], sampling.height, sampling, &point.slope_y);
  point.footprint = footprint_at(pixel_before(x), pixel_before(y), sampling);
  point.right = x - point.footprint.x;
  point.down = y - point.footprint.y;
  return point;
}

TERCET_FUNCTION void read_corners(global const T* plane, Footprint footprint, int width,
                                  Real* corners) {
#pragma unroll
  for (int corner = 0; corner < 4; ++corner) {
    global const T* pixel = plane + (footprint.offset + corner / 2 * width) + corner % 2;
    corners[corner] = widen(footprint.is_real[corner] ? *pixel : (T)0);
  }
}

// A group that is smaller than a tile goes over it in several rounds.
#define FOR_EACH_IN_TILES(tile, item, plan) \
  FOR_EACH_GROUP(tile, (plan).count) FOR_EACH_IN_GROUP(item, kTileThreads)

// Both halves of a pair in one store. Results start on a boundary of two elements.
TERCET_FUNCTION void store_pair(global Real* to, Real first, Real second) {
  typedef struct __attribute__((aligned(2 * sizeof(Real)))) {
    Real first, second;
  } Pair;
  const Pair pair = {first, second};
  *(global Pair*)to = pair;
}
