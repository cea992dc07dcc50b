// How a GPU divides the work of a resize.
#pragma once

#include "backend/portable/resize.h"

TERCET_NAMESPACE_BEGIN

// A line is a row of the target, and a bundle is as many of them as one thread makes at once.
enum { kResizeLines = 8 };

// What a group has room for. A slot holds one source column of a bundle, after the way down.
enum {
  kResizeSlotBytes = 16384,
  kResizeWeightBytes = 12288,
  kResizeRowWeights = 1024,
  kResizeRows = 256,
  kResizeColumns = 512
};

// A tile is a band of bundles, a strip of columns and a slice of channels, in a few images. Its
// slots hold the source pixels from the first tap of the strip to its last. Where neighbours' taps
// have gaps between them, they hold each position's taps instead.
TERCET_STRUCT(ResizeTilePlan) {
  ResizeAxis down, across;
  Divider by_slices, by_strips, by_bands;  // Of an image.
  Divider by_slice;                        // Its channels.
  Divider by_band;                         // Its bundles.
  Divider by_slots, by_outputs;            // Of a bundle.
  Divider by_run;                          // The pixels in a bundle's slots that have no gap.
  Divider by_rows;  // Of the target. Short images are stacked, and a stack counts as one image.
  int64_t images, tiles;
  int height, channels, strip_width;
  int source_pitch, source_size, target_pitch, target_size;  // Of a row, and of an image.
  int tile_images;                                           // So few that 32 bits index them all.
  int bundles_at_once;
  int has_gaps;
};

// A tile of picked pixels is a strip of a few bundles, whose lines run on through all images.
enum { kPickedBundles = 128, kPickedLines = kPickedBundles * (int)kResizeLines };

TERCET_STRUCT(ResizePickPlan) {
  ResizeBands down, across;
  Divider by_height, by_channels, by_strips, by_strip_width;
  int64_t lines, tiles;
  int bundles;
};

// Long bands. A team has an item for each run, and sums one chunk of a band in one column, which is
// an element of [outer, inner]. Columns are padded so that a group's teams share their weights.
enum { kMostChunkTaps = 2048 };  // Unless it is a mean.

TERCET_STRUCT(ResizeSumPlan) {
  ResizeAxis axis;
  Divider by_padded_columns, by_chunks, by_inner;
  Divider by_neighbours;  // The runs of a team if they lie side by side, or else a group's teams.
  int64_t columns, tasks;
  int chunk, runs;
  int rounds;  // Of columns, in a task.
};

TERCET_NAMESPACE_END
