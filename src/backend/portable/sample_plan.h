// Sampling on a GPU: which thread takes which point.
#pragma once

#include "backend/portable/sample.h"
#include "backend/portable/window.h"

TERCET_NAMESPACE_BEGIN

// A plane is cut into squares of 16 x 16 threads: under a rotation, a compact patch touches far
// fewer cache lines than a long row does. A tile is one or more squares side by side. A plane too
// thin for squares is taken as one run, and folded.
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

TERCET_FUNCTION int square_row(int thread) { return (int)((uint32_t)thread / kTileSide); }
TERCET_FUNCTION int square_column(int thread) { return thread & (kTileSide - 1); }

TERCET_FUNCTION TilePlace place_in_plane(TilePlan plan, int64_t image, int group, int tile,
                                         int thread) {
  const int row = quotient_of(tile, plan.by_tiles_across);
  const int left = (tile - row * (int)plan.by_tiles_across.divisor) * plan.tile_width;
  const int y = row * kTileSide + square_row(thread);

  TilePlace place = {image, group, 0, 0};
  if ((int64_t)y * plan.pitch < plan.size) {
    place.element = y * plan.pitch + left + square_column(thread);
    place.end = least(y * plan.pitch + least(left + plan.tile_width, plan.pitch), plan.size);
  }
  return place;
}

TERCET_NAMESPACE_END
