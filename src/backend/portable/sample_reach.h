// Which pixels and tiles a point passes its gradient to.
//
// A point notes its tiles as bits in a window around the middle of its patch, so that a group can
// join them before it turns to memory. The rare points that miss the window go there by themselves.
// This builds on sample_point.h.
#pragma once

enum { kWindowWidth = 6, kWindowHeight = 5 };

// One item works this out for its group. The pointers are those of the image.
TERCET_STRUCT(Patch) {
  TERCET_GLOBAL const T* grad;
  TERCET_GLOBAL const T* image;
  TERCET_GLOBAL const Real* map;
  TERCET_GLOBAL Pair* gradients;
  TERCET_GLOBAL Reach* reaches;
  int corner[2], size[2];  // Across, then down.
  int middle;              // A point.
};

// What the image's gradient needs of a point: its first tap and its shares.
TERCET_STRUCT(Spot) {
  int x, y;
  Pair shares;
  bool is_finite;
};

// As source_position for a finite coordinate, in fewer steps.
TERCET_THREAD_FUNCTION int spot_on_axis(Real coordinate, int length, Ruler ruler, Sampling sampling,
                                        Real* share) {
  Real slope, position = fma(coordinate, (Real)ruler.unit, (Real)ruler.middle);
  if (sampling.padding == kPadReflection) {
    position = source_position(coordinate, length, ruler, sampling, &slope);
  }
  position = fmin(fmax(position, (Real)ruler.low), (Real)ruler.high);
  const Real pixel = kTaps == 1 ? rint(position) : floor(position);
  *share = position - pixel;
  return (int)pixel - kTaps / 4;
}

TERCET_THREAD_FUNCTION Spot spot_of(Pair coordinates, Sampling sampling) {
  Spot spot;
  spot.x = spot_on_axis(coordinates.x, sampling.width, sampling.across, sampling, &spot.shares.x);
  spot.y = spot_on_axis(coordinates.y, sampling.height, sampling.down, sampling, &spot.shares.y);
  spot.is_finite = is_finite(coordinates.x) & is_finite(coordinates.y);
  return spot;
}

// Whether the point passes its gradient to any of these pixels.
TERCET_THREAD_FUNCTION bool reaches_pixels(Spot spot, int left, int top, int width, int height) {
  return is_inside(spot.x + (kTaps - 1 - left), width + kTaps - 1) &
         is_inside(spot.y + (kTaps - 1 - top), height + kTaps - 1) & spot.is_finite;
}

// Null for a tile outside the image.
TERCET_THREAD_FUNCTION TERCET_GLOBAL Reach* reach_at(TERCET_LOCAL const Patch* patch, int column,
                                                     int row, BackwardPlan plan) {
  const int across = (int)plan.by_tiles_across.divisor, tile = row * across + column;
  const bool is_real = is_inside(column, across) && is_inside(tile, (int)plan.by_tiles.divisor);
  return is_real ? patch->reaches + tile : (TERCET_GLOBAL Reach*)0;
}

// The window's first tile.
TERCET_STRUCT(TileWindow) { int column, row; };

TERCET_THREAD_FUNCTION TileWindow window_around(Spot spot) {
  const TileWindow window = {(spot.x - (kWindowWidth - 1) * kPixelSide / 2) >> kPixelShift,
                             (spot.y - (kWindowHeight - 1) * kPixelSide / 2) >> kPixelShift};
  return window;
}

// Returns the point's bits in the window, or else adds it to its tiles' rectangles. It lies at
// (x, y) in the patch.
TERCET_THREAD_FUNCTION uint32_t note_tiles(TERCET_LOCAL const Patch* patch, TileWindow window,
                                           Spot spot, int x, int y, BackwardPlan plan) {
  const int across = spot.x - window.column * kPixelSide, down = spot.y - window.row * kPixelSide;
  if (is_inside(across, (int)kWindowWidth * kPixelSide + 1 - kTaps) &
      is_inside(down, (int)kWindowHeight * kPixelSide + 1 - kTaps)) {
    const uint32_t row =
        1U << (across >> kPixelShift) | 1U << ((across + kTaps - 1) >> kPixelShift);
    return row << (down >> kPixelShift) * kWindowWidth |
           row << ((down + kTaps - 1) >> kPixelShift) * kWindowWidth;
  }
  x += patch->corner[0];
  y += patch->corner[1];
  const int own[4] = {flip_side(x), flip_side(y), x + 1, y + 1};
#pragma unroll 1
  for (int row = spot.y >> kPixelShift; row * kPixelSide < spot.y + kTaps; ++row) {
#pragma unroll 1
    for (int column = spot.x >> kPixelShift; column * kPixelSide < spot.x + kTaps; ++column) {
      TERCET_GLOBAL Reach* reach = reach_at(patch, column, row, plan);
      if (reach == 0) continue;
      const Reach known = *reach;  // It may be out of date.
#pragma unroll
      for (int side = 0; side < 4; ++side) {
        if (own[side] > known.sides[side]) atomic_max(reach->sides + side, own[side]);
      }
    }
  }
  return 0;
}
