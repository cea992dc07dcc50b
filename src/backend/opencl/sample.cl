// An item places a grid point and samples a group of channels there, several at a time. Where
// channels are few it takes several points, and fetches each one's coordinates a turn ahead.
#include "backend/opencl/footprint.h"

KERNEL sample_points(IN(T, images), IN(Real, grid), OUT(T, samples), Sampling sampling,
                     TilePlan plan) {
  SEEK(images), SEEK(grid), SEEK(samples);
  const int pixels = sampling.height * sampling.width;
  FOR_EACH_IN_TILES(tile, item, plan) {
    const TilePlace place = tile_place(plan, tile, item);
    if (place.element >= place.end) continue;
    const long plane = place.image * sampling.channels + place.group * kSamplesPerThread;
    const int channels =
        least(kSamplesPerThread, sampling.channels - place.group * kSamplesPerThread);
    global const Real* pair = grid + 2 * (place.image * plan.size + place.element);
    Real x = pair[0], y = pair[1];
#pragma unroll 1
    for (int element = place.element; element < place.end; element += kTileSide) {
      const Point point = place_point(x, y, sampling);
      pair += 2 * kTileSide;
      if (element + kTileSide < place.end) x = pair[0], y = pair[1];

      global const T* from = images + plane * pixels;
      global T* to = samples + plane * plan.size + element;
      Real corners[IN_FLIGHT][4] = {{0}};
#pragma unroll 1
      for (int channel = 0; channel < channels; channel += IN_FLIGHT) {
#pragma unroll
        for (int i = 0; i < IN_FLIGHT; ++i, from += pixels)
          read_corners(from, point.footprint, sampling.width, corners[i]);
#pragma unroll
        for (int i = 0; i < IN_FLIGHT; ++i, to += plan.size) {
          *to = narrow(interpolate(corners[i], point.right, point.down));
        }
      }
    }
  }
}

// An item writes AFFINE_ROWS points of one column, which share their x.
KERNEL fill_affine_grid(IN(Real, theta), OUT(Real, grid), int height, Divider by_width,
                        Divider by_bands, long items, int align_corners) {
  SEEK(theta), SEEK(grid);
  const int width = (int)by_width.divisor;
  FOR_EACH_ITEM(item, items) {
    const Division column = divide(item, by_width);
    const Division band = divide(column.quotient, by_bands);
    Real matrix[6];
#pragma unroll
    for (int i = 0; i < 6; ++i) matrix[i] = theta[6 * band.quotient + i];
    const Real x = grid_coordinate((Real)column.remainder, width, align_corners);
    const int top = (int)band.remainder * AFFINE_ROWS;
    for (int row = top; row < least(top + AFFINE_ROWS, height); ++row) {
      const Real y = grid_coordinate((Real)row, height, align_corners);
      store_pair(grid + 2 * ((band.quotient * height + row) * width + column.remainder),
                 fma(matrix[0], x, fma(matrix[1], y, matrix[2])),
                 fma(matrix[3], x, fma(matrix[4], y, matrix[5])));
    }
  }
}
