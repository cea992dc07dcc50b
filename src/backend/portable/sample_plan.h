// Sampling on a GPU: which thread takes which point or pixel, and the backward pass's memory.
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

TERCET_FUNCTION TilePlace tile_place(TilePlan plan, int64_t tile, int thread) {
  const Division plane = divide(tile, plan.by_tiles);
  const Division image = divide(plane.quotient, plan.by_groups);
  return place_in_plane(plan, image.quotient, (int)image.remainder, (int)plane.remainder, thread);
}

// A thread takes about this many samples: channels first, then squares.
enum { kSamplesPerThread = 24 };

TERCET_FUNCTION TilePlan plan_points(int64_t images, int groups, Sampling sampling) {
  return plan_tiles(images, groups, sampling.grid_height, sampling.grid_width,
                    clamped(kSamplesPerThread / sampling.channels, 1, 4));
}

TERCET_FUNCTION TilePlan plan_samples(int64_t images, Sampling sampling) {
  return plan_points(images, (sampling.channels - 1) / kSamplesPerThread + 1, sampling);
}

// The image's gradient is gathered, since floats that threads scatter would be added in a different
// order on every run. Points that have the same taps form a cell, and are linked into its chain. A
// cell with more points than this is "crowded", and is summed in fixed point instead. The cubic's
// limit is higher because its crowded cells take more memory.
TERCET_FUNCTION int longest_chain(int taps) { return taps == 4 ? 32 : 16; }

// The channels that a thread takes when it gathers a chain, and when it sums a run of points into
// crowded cells.
TERCET_FUNCTION int gathered_channels(int taps, int real_bytes) {
  return taps == 4 ? 1 : 16 / real_bytes;
}
enum { kRunChannels = 4 };

// Threads that meet in a crowded cell queue up at each link until one of them gives the chain up.
// So a sample of the points, the scouts, is linked first, and before many scouts a sample of those.
// The step is prime, so that scouts seldom line up in columns.
enum { kScoutStep = 61 };

TERCET_FUNCTION bool needs_scouts(int count) { return count > 1024; }
TERCET_FUNCTION bool is_scout(int number, int count) {
  return needs_scouts(count) && number % kScoutStep == 0;
}

// A pass links every `step`th point, but for the scouts among those.
enum { kLinked = 4 };

TERCET_STRUCT(LinkPass) {
  Divider by_threads;  // In an image.
  int64_t threads;     // In the batch.
  int points;          // In an image, with the scouts.
  int step;
};

TERCET_FUNCTION LinkPass plan_links(int64_t images, Sampling sampling, int step) {
  const int points = (point_count(sampling) - 1) / step + 1;
  const int threads = (points - 1) / kLinked + 1;
  const LinkPass pass = {divider_of(threads), images * threads, points, step};
  return pass;
}

TERCET_STRUCT(ChainPlan) {
  Divider by_cells;       // In an image.
  Divider by_runs;        // In an image.
  Divider by_run_groups;  // Of channels.
  int64_t cells;          // In the batch.
  int64_t run_threads;
  int run_points;
  int most_copies;  // Of a crowded cell's tallies.
  int capacity;     // The most crowded cells that an image can have.
  int bits;         // Of a fixed-point term, such that all of an image's add up within 63.
};

TERCET_FUNCTION ChainPlan plan_chains(int64_t images, Sampling sampling) {
  const int taps = sampling.taps, points = point_count(sampling);
  const int cells = (sampling.height + taps - 1) * (sampling.width + taps - 1);
  const int groups = (sampling.channels - 1) / kRunChannels + 1;
  // Long runs need fewer atomics, and short ones give a small image enough threads.
  const int run_points = clamped(points / (16384 / groups + 1), 8, 64);
  const int runs = (points - 1) / run_points + 1;
  const ChainPlan plan = {divider_of(cells),
                          divider_of(runs),
                          divider_of(groups),
                          images * cells,
                          images * runs * groups * taps * taps,
                          run_points,
                          clamped(runs / 128, 1, 64),
                          points / (longest_chain(taps) + 1),
                          62 - (int)divider_of(points).shift};
  return plan;
}

enum { kUncrowded = 0, kCrowdedInGathering = 1, kCrowdedInLinking = 2 };

// The pixels are gathered before the tallies unless that is known to be in vain, and after them if
// any cell is crowded. The answer does not change while they are gathered.
TERCET_FUNCTION bool needs_gathering(int crowding, bool is_repeat) {
  return crowding != (is_repeat ? kUncrowded : kCrowdedInLinking);
}

// The chains are ints, zero at first. The very first says when a crowded cell was found. Then each
// image has the number of its crowded cells, a head for each cell and a link for each point.
TERCET_FUNCTION int64_t chains_before(int64_t image, ChainPlan plan, Sampling sampling) {
  return 1 + image * (1 + plan.by_cells.divisor + point_count(sampling));
}

// A square of cells gives all that a slightly smaller square of pixels receives. A group of threads
// takes a series of such tiles, and waits for the starts of their chains only once.
enum { kLongestSeries = 4 };

TERCET_STRUCT(PixelPlan) {
  Divider by_tiles;         // In a plane.
  Divider by_tiles_across;  // In a row of tiles.
  Divider by_groups;        // Of channels. They follow each other, so chains stay in the cache.
  int64_t tiles;            // Of (image, tile, group).
  int64_t count;            // Of series.
  int series_length;
};

TERCET_FUNCTION int pixel_tile_side(int taps) { return kTileSide + 1 - taps; }

TERCET_FUNCTION PixelPlan plan_pixels(int64_t images, Sampling sampling, int real_bytes) {
  const int across = (sampling.width - 1) / pixel_tile_side(sampling.taps) + 1;
  const int in_plane = across * ((sampling.height - 1) / pixel_tile_side(sampling.taps) + 1);
  const int groups = (sampling.channels - 1) / gathered_channels(sampling.taps, real_bytes) + 1;
  const int64_t tiles = images * in_plane * groups;
  const int length = tiles < 4096 ? 1 : (int)kLongestSeries;  // Few tiles must fill a device.
  const PixelPlan plan = {divider_of(in_plane),     divider_of(across),
                          divider_of(groups),       tiles,
                          (tiles - 1) / length + 1, length};
  return plan;
}

TERCET_FUNCTION int tiles_in_series(PixelPlan plan, int64_t series) {
  return series + 1 < plan.count ? plan.series_length
                                 : (int)(plan.tiles - series * plan.series_length);
}

TERCET_NAMESPACE_END
