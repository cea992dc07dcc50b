// What a GPU thread knows of one point, in CUDA and in OpenCL alike.
//
// This file and those that build on it are bodies without a namespace. A backend includes them
// where T, Real, kTaps, widen, narrow and TERCET_THREAD_FUNCTION are defined.
#pragma once

enum { kArea = (int)kTaps * kTaps };

// Results start on a boundary of two elements, so they take a pair in one store.
typedef struct __attribute__((aligned(2 * sizeof(Real)))) {
  Real x, y;
} Pair;

TERCET_STRUCT(Axis) {
  int first;
  Real share, slope;
  Real weights[4];
};

TERCET_STRUCT(Point) { Axis x, y; };

// `map` is the image's own.
TERCET_THREAD_FUNCTION Pair listed_coordinates(TERCET_GLOBAL const Real* map, int point) {
  const Pair pair = {map[2 * (int64_t)point], map[2 * (int64_t)point + 1]};
  return pair;
}

TERCET_THREAD_FUNCTION Pair mapped_coordinates(TERCET_GLOBAL const Real* map, int point,
                                               Sampling sampling) {
  const int row = quotient_of(point, sampling.by_grid_width);
  Real x = (Real)(point - row * sampling.grid_width), y = (Real)row;
  if (sampling.map == kAffineMap) {
    x = grid_coordinate(x, sampling.grid_width, sampling.align_corners);
    y = grid_coordinate(y, sampling.grid_height, sampling.align_corners);
  }
  Pair pair = {apply_row(map, x, y), apply_row(map + 3, x, y)};
  if (sampling.map == kProjectiveMap) {
    const Real depth = apply_row(map + 6, x, y);
    pair.x = projected_coordinate(pair.x, depth, sampling.width);
    pair.y = projected_coordinate(pair.y, depth, sampling.height);
  }
  return pair;
}

TERCET_THREAD_FUNCTION Pair coordinates_of(TERCET_GLOBAL const Real* map, int point,
                                           Sampling sampling) {
  if (sampling.map == kGridMap) return listed_coordinates(map, point);
  return mapped_coordinates(map, point, sampling);
}

// These two are coordinates_of in two steps, so that other work can go on while a grid is read.
TERCET_THREAD_FUNCTION void fetch_ahead(TERCET_GLOBAL const Real* map, int point, int end,
                                        Sampling sampling, Pair* next) {
  if (sampling.map == kGridMap && point < end) *next = listed_coordinates(map, point);
}

TERCET_THREAD_FUNCTION Pair fetched_coordinates(TERCET_GLOBAL const Real* map, int point,
                                                Sampling sampling, Pair fetched) {
  return sampling.map == kGridMap ? fetched : mapped_coordinates(map, point, sampling);
}

TERCET_THREAD_FUNCTION Axis place_on_axis(Real coordinate, int length, Ruler ruler,
                                          Sampling sampling) {
  Axis axis;
  const Real position = source_position(coordinate, length, ruler, sampling, &axis.slope);
  axis.first = first_tap(position, kTaps, &axis.share);
  tap_weights(axis.share, kTaps, axis.weights);
  if (kTaps == 4) fold_padding(axis.weights, axis.first, length, sampling);
  return axis;
}

TERCET_THREAD_FUNCTION Point place_point(Pair coordinates, Sampling sampling) {
  const Point point = {place_on_axis(coordinates.x, sampling.width, sampling.across, sampling),
                       place_on_axis(coordinates.y, sampling.height, sampling.down, sampling)};
  return point;
}

// Along each row, and then down.
TERCET_THREAD_FUNCTION Real blend(const T* taps, const Real* across, const Real* down) {
  Real sum = 0;
#pragma unroll
  for (int y = 0; y < kTaps; ++y) {
    Real row = (Real)widen(taps[y * kTaps]) * across[0];
#pragma unroll
    for (int x = 1; x < kTaps; ++x) row = fma((Real)widen(taps[y * kTaps + x]), across[x], row);
    sum = y == 0 ? row * down[0] : fma(row, down[y], sum);
  }
  return sum;
}
