// How a GPU finds the gradients of sampling.
//
// Floats that threads scatter would be added in a different order on every run, so the image's
// gradient is gathered: a group owns a tile of pixels, and goes through the points that may reach
// it, its candidates, in the order of the grid. The survey, which finds the points' own gradients,
// notes the rectangle of the grid that holds each tile's candidates. In a smooth warp that is
// little more than the tile, and nothing else has to run. A tile with a large rectangle is put off:
// its candidates are cut into slices for several groups, and if the rectangle is out of all
// proportion, they come from a list of the points that is sorted by tile.
#pragma once

#include "backend/portable/sample.h"
#include "backend/portable/window.h"

TERCET_NAMESPACE_BEGIN

enum { kBackwardGroup = 128 };
enum { kPixelShift = 4, kPixelSide = 1 << kPixelShift, kTilePixels = kPixelSide * kPixelSide };

// A tile with more candidates is put off. A slice has from once to twice as many.
enum { kSliceLength = 4096 };

// The survey takes the grid in patches: one of this side, or a small one of one run across.
enum { kPatchSide = 32, kPatchRun = 16 };

// The most items, in all their turns, that a patch has where they share points.
enum { kMostShares = 512 };

// Channels are taken four at a time. A point's gradient is summed in up to kMostLanes parts, so
// that as many items can share it and give the same bits.
enum { kQuad = 4, kMostLanes = 8 };

// How an image lies in memory, in elements.
TERCET_STRUCT(Steps) {
  int pixel, channel;
  int is_packed;  // Each four channels can be moved in one access.
};

TERCET_STRUCT(BackwardPlan) {
  Divider by_patches, by_patches_across;
  Divider by_tiles, by_tiles_across;
  Divider by_series;               // Of channels. A group takes one series of one tile or slice.
  Divider by_blocks;               // Of points. A group sorts one.
  int64_t patches, tiles, blocks;  // In the batch.
  int pitch;  // A grid too thin for patches is folded into rows of this length.
  int rows;
  int patch_width, patch_height;
  int turn_rows;  // Of a patch, that a group takes at once.
  int part_channels, lane_channels, lane_shift;
  Steps grad, images, grad_images;
  int series_channels;
  int block_length;
  int longest_scan;  // The largest rectangle that is still used.
};

// A tile's rectangle. Each side is kept so that it only grows, from zero.
typedef struct __attribute__((aligned(16))) {
  int sides[4];
} Reach;
enum { kLeftSide, kTopSide, kRightSide, kBottomSide };

TERCET_FUNCTION int flip_side(int position) { return 0x7FFFFFFF - position; }

TERCET_STRUCT(ImageNotes) {
  int needs_list;
  int listed;  // Points.
};

// What the passes tell each other. It is zero at first, and lies in one buffer of ints.
TERCET_STRUCT(Ledger) {
  TERCET_GLOBAL int* counts;
  TERCET_GLOBAL Reach* reaches;
  TERCET_GLOBAL ImageNotes* images;
};
enum { kIsAnyPutOff, kSliceCount, kPartCount };

TERCET_FUNCTION Ledger ledger_in(TERCET_GLOBAL int* memory, BackwardPlan plan) {
  TERCET_GLOBAL Reach* reaches = (TERCET_GLOBAL Reach*)memory + 1;
  const Ledger ledger = {memory, reaches, (TERCET_GLOBAL ImageNotes*)(reaches + plan.tiles)};
  return ledger;
}

TERCET_FUNCTION int64_t ledger_size(int64_t images, BackwardPlan plan) {
  return 4 * (1 + plan.tiles) + 2 * images;
}

// A tile with several slices leaves their sums in a row of parts.
TERCET_STRUCT(TileSlice) {
  int tile;  // In the batch.
  int number, count;
  int first_part;
};

// Rectangles and lists each give an image's slices at most four candidates for each point.
TERCET_FUNCTION int64_t most_parts(int64_t images, Sampling sampling) {
  return images * ((sampling.taps == 1 ? 5 : 8) * (int64_t)point_count(sampling) / kSliceLength);
}

// What the tiles that are put off need, in one buffer of ints.
TERCET_STRUCT(Lists) {
  TERCET_GLOBAL int* cursors;  // [image, block, tile]
  TERCET_GLOBAL Range* bins;   // [image, tile], in the image's points below.
  TERCET_GLOBAL int* points;   // [image, point]
  TERCET_GLOBAL TileSlice* slices;
};

TERCET_FUNCTION int64_t listed_count(BackwardPlan plan) { return plan.blocks * plan.block_length; }

TERCET_FUNCTION Lists lists_in(TERCET_GLOBAL int* memory, BackwardPlan plan) {
  TERCET_GLOBAL int* bins = memory + plan.blocks * plan.by_tiles.divisor;
  TERCET_GLOBAL int* points = bins + 2 * plan.tiles;
  const Lists lists = {memory, (TERCET_GLOBAL Range*)bins, points,
                       (TERCET_GLOBAL TileSlice*)(points + listed_count(plan))};
  return lists;
}

TERCET_FUNCTION int64_t lists_size(int64_t slices, BackwardPlan plan) {
  return plan.blocks * plan.by_tiles.divisor + 2 * plan.tiles + listed_count(plan) + 4 * slices;
}

TERCET_NAMESPACE_END
