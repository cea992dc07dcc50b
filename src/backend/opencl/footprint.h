#pragma once

#include "backend/opencl/element.h"
#include "backend/portable/sample_plan.h"

// Where one grid point falls in the image, worked out once for all channels.
TERCET_STRUCT(Point) {
  Footprint footprint;
  Real right, down;
  Real slope_x, slope_y;
};

TERCET_FUNCTION Point place_point(Real grid_x, Real grid_y, Sampling sampling) {
  Point point;
  const Real x = source_position(grid_x, sampling.width, sampling, &point.slope_x);
  const Real y = source_position(grid_y, sampling.height, sampling, &point.slope_y);
  point.footprint = footprint_at(pixel_before(x), pixel_before(y), sampling);
  point.right = x - point.footprint.x;
  point.down = y - point.footprint.y;
  return point;
}

// Corners outside the image are left alone: zero them once, for all planes.
TERCET_FUNCTION void read_corners(global const T* plane, Footprint footprint, int width,
                                  Real* corners) {
  global const T* upper = plane + footprint.offset;
#pragma unroll
  for (int corner = 0; corner < 4; ++corner) {
    if (footprint.is_real[corner])
      corners[corner] = widen((upper + corner / 2 * width)[corner % 2]);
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
