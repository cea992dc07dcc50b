// Sampling on a GPU: which thread takes which point, and the map back from pixels to points.
#pragma once

#include "backend/portable/divider.h"
#include "backend/portable/sample.h"
#include "backend/portable/window.h"

TERCET_NAMESPACE_BEGIN

// A plane is cut into squares of 16 x 16 threads, and 32 threads in a row cover 8 x 4 of those:
// under a rotation, a compact patch touches far fewer cache lines than a long row does. A tile is
// one or more squares side by side. A plane too thin for squares is taken as one run, and folded.
enum { kTileSide = 16, kTileThreads = kTileSide * kTileSide };

TERCET_STRUCT(TilePlan) {
  Divider by_tiles;         // In a plane.
  Divider by_tiles_across;  // In a row of tiles.
  Divider by_groups;        // Of channels, in an image.
  int64_t count;            // Of (image, group, tile).
  int size;                 // Of a plane.
  int pitch;
  int tile_width;
};

TERCET_STRUCT(TilePlace) {
  int64_t image;
  int group;
  int element;  // In the tile's first square; the others follow every kTileSide.
  int end;      // Where they stop. The thread has nothing to do unless this is past the first.
};

TERCET_FUNCTION TilePlan plan_tiles(int64_t images, int groups, int height, int width,
                                    int squares) {
  const int tile_width = squares * kTileSide;
  const int pitch = least(height, width) >= kTileSide ? width : tile_width;
  const int rows = (height * width - 1) / pitch + 1;
  const int across = (pitch - 1) / tile_width + 1;
  const int tiles = across * ((rows - 1) / kTileSide + 1);
  const TilePlan plan = {divider_of(tiles),  divider_of(across),
                         divider_of(groups), images * groups * tiles,
                         height * width,     pitch,
                         tile_width};
  return plan;
}

TERCET_FUNCTION TilePlace tile_place(TilePlan plan, int64_t tile, int thread) {
  const Division plane = divide(tile, plan.by_tiles);
  const Division image = divide(plane.quotient, plan.by_groups);
  const int row = quotient_of((int)plane.remainder, plan.by_tiles_across);
  const int left =
      ((int)plane.remainder - row * (int)plan.by_tiles_across.divisor) * plan.tile_width;
  const int y = row * kTileSide + (thread >> 6) * 4 + (thread >> 3 & 3);

  TilePlace place = {image.quotient, (int)image.remainder, 0, 0};
  if ((int64_t)y * plan.pitch < plan.size) {
    place.element = y * plan.pitch + left + (thread >> 5 & 1) * 8 + (thread & 7);
    place.end = least(y * plan.pitch + least(left + plan.tile_width, plan.pitch), plan.size);
  }
  return place;
}

// The forward pass has the loads of this many channels in flight. It divides their number, so that
// no channel needs a test of its own.
TERCET_FUNCTION int channels_in_flight(int channels) {
  return channels % 4 == 0 ? 4 : (channels % 3 == 0 ? 3 : 1);
}

// A thread takes about this many samples: channels first, then squares.
enum { kSamplesPerThread = 24 };

TERCET_FUNCTION TilePlan plan_samples(int64_t images, Sampling sampling) {
  return plan_tiles(images, (sampling.channels - 1) / kSamplesPerThread + 1, sampling.grid_height,
                    sampling.grid_width, clamped(kSamplesPerThread / sampling.channels, 1, 4));
}

// The four pixels around a position.
TERCET_STRUCT(Footprint) {
  int x, y;  // Of the first.
  int offset;
  bool is_real[4];
};

TERCET_FUNCTION Footprint footprint_at(int x, int y, Sampling sampling) {
  Footprint footprint;
  footprint.x = x;
  footprint.y = y;
  footprint.offset = y * sampling.width + x;
  TERCET_UNROLL
  for (int corner = 0; corner < 4; ++corner) {
    footprint.is_real[corner] =
        is_inside(x + corner % 2, sampling.width) && is_inside(y + corner / 2, sampling.height);
  }
  return footprint;
}

// The image's gradient is gathered, since floats that threads scatter would be added in a different
// order on every run. Points are first grouped by cell, the square between four pixels that they
// fall into; a pixel then reads the lists of its four cells.
//
// A short list is sorted by point and added up by one thread. A pixel with a longer one is
// "crowded": a whole group of threads adds its terms in fixed point, where order does not matter.
enum { kShortList = 32 };

TERCET_FUNCTION int cells_in_image(Sampling sampling) {
  return (sampling.height + 1) * (sampling.width + 1);
}

// -1 if the point passes no gradient: it touches no pixel, or it is not finite.
TERCET_REAL_FUNCTION int cell_of(TERCET_GLOBAL const Real* pair, Footprint footprint,
                                 Sampling sampling) {
  const int x = footprint.x + 1, y = footprint.y + 1;
  const bool touches = is_inside(x, sampling.width + 1) && is_inside(y, sampling.height + 1);
  return touches && is_finite(pair[0]) && is_finite(pair[1]) ? y * (sampling.width + 1) + x : -1;
}

TERCET_FUNCTION void sort_short_list(TERCET_GLOBAL int* points, int begin, int end) {
  if (end - begin > kShortList) return;
  for (int next = begin + 1; next < end; ++next) {
    const int point = points[next];
    int slot = next;
    for (; slot > begin && points[slot - 1] > point; --slot) points[slot] = points[slot - 1];
    if (slot != next) points[slot] = point;
  }
}

// The lists around one pixel. Those of two cells side by side follow each other.
TERCET_STRUCT(PixelLists) {
  Range above, below;
  int x, y;
  bool is_crowded;
};

// `starts` has the first slot of each of the image's cells, and of one more.
TERCET_FUNCTION PixelLists pixel_lists(TERCET_GLOBAL const int* starts, int pixel, int width) {
  PixelLists lists;
  lists.y = pixel / width;
  lists.x = pixel - lists.y * width;
  TERCET_GLOBAL const int* above = starts + (pixel + lists.y);
  TERCET_GLOBAL const int* below = above + width + 1;
  lists.above.begin = above[0];
  lists.above.end = above[2];
  lists.below.begin = below[0];
  lists.below.end = below[2];
  lists.is_crowded = greatest(greatest(above[1] - above[0], above[2] - above[1]),
                              greatest(below[1] - below[0], below[2] - below[1])) > kShortList;
  return lists;
}

TERCET_FUNCTION int pixel_list_length(PixelLists lists) {
  return (lists.above.end - lists.above.begin) + (lists.below.end - lists.below.begin);
}

TERCET_FUNCTION int pixel_list_slot(PixelLists lists, int entry) {
  const int above = lists.above.end - lists.above.begin;
  return entry < above ? lists.above.begin + entry : lists.below.begin + (entry - above);
}

TERCET_REAL_FUNCTION Real pixel_share(Real coordinate, int pixel, int length, Sampling sampling) {
  Real slope;
  const Real position = source_position(coordinate, length, sampling, &slope);
  const Real share = position - floor(position);
  return position < (Real)pixel ? share : 1 - share;
}

// What a point in the pixel's lists takes from that pixel.
TERCET_REAL_FUNCTION Real pixel_weight(TERCET_GLOBAL const Real* grid, int point, PixelLists lists,
                                       Sampling sampling) {
  return pixel_share(grid[2 * (int64_t)point], lists.x, sampling.width, sampling) *
         pixel_share(grid[2 * (int64_t)point + 1], lists.y, sampling.height, sampling);
}

// 62 bits below a power of two that exceeds every term, in halves with room for 2^31 additions.
TERCET_STRUCT(FixedSum) { int64_t high, low; };

TERCET_REAL_FUNCTION int fixed_exponent(Real greatest_term) {
  int exponent = 0;
  frexp(greatest_term, &exponent);
  return exponent;
}

TERCET_REAL_FUNCTION FixedSum fixed_add(FixedSum sum, Real term, int exponent) {
  const Real scaled = ldexp(term, 31 - exponent);
  sum.high += (int64_t)rint(scaled);
  sum.low += (int64_t)rint((scaled - rint(scaled)) * (Real)0x1p31f);
  return sum;
}

TERCET_REAL_FUNCTION void fixed_value(FixedSum sum, int exponent, Real* value) {
  *value = ldexp((Real)sum.high + (Real)sum.low * (Real)0x1p-31f, exponent - 31);
}

TERCET_NAMESPACE_END
