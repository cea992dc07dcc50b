// SIFT's work as GPU threads share it.
#pragma once

#include "backend/portable/sift_describe.h"

TERCET_NAMESPACE_BEGIN

// Extrema are searched in tiles, whose outer pixels serve only as neighbours.
enum { kSearchColumns = 64, kSearchRows = 16 };

TERCET_FUNCTION int search_tiles_across(SiftOctave octave) {
  return (octave.width - 2 * kSiftBorder - 1) / (kSearchColumns - 2) + 1;
}

TERCET_FUNCTION int search_tile_count(SiftOctave octave) {
  return search_tiles_across(octave) *
         ((octave.height - 2 * kSiftBorder - 1) / (kSearchRows - 2) + 1);
}

// sift_is_extremum for a tile's differences. Most pixels fail on their own row.
TERCET_FUNCTION bool is_tile_extremum(TERCET_LOCAL const float* finer,
                                      TERCET_LOCAL const float* here,
                                      TERCET_LOCAL const float* coarser, float threshold) {
  const float side = here[0] > 0 ? 1 : -1;
  const float size = side * here[0];
  if (!(size > threshold)) return false;
  int beaten = (size >= side * here[-1]) + (size >= side * here[1]) +
               (size >= side * here[-kSearchColumns]) + (size >= side * here[kSearchColumns]) +
               (size >= side * finer[0]) + (size >= side * coarser[0]);
  if (beaten < 6) return false;
  beaten = 0;
  for (int y = -1; y <= 1; ++y) {
    for (int x = -1; x <= 1; ++x) {
      const int at = y * kSearchColumns + x;
      beaten +=
          (size >= side * finer[at]) + (size >= side * here[at]) + (size >= side * coarser[at]);
    }
  }
  return beaten == 27;
}

// With constant indices only, a compiler need not copy the argument to each thread's own memory.
TERCET_FUNCTION SiftOctave octave_at(const SiftPyramid* layout, int index) {
  SiftOctave octave = layout->octaves[0];
  TERCET_UNROLL
  for (int other = 1; other < kSiftMaxOctaves; ++other) {
    if (other == index) octave = layout->octaves[other];
  }
  return octave;
}

// Takes a thread through every nth pixel of a patch, without a division for each.
TERCET_STRUCT(PatchWalk) {
  int y, x;
  int step_y, step_x;
};

TERCET_FUNCTION PatchWalk patch_walk(SiftPatch patch, int thread, int threads) {
  const PatchWalk walk = {patch.top + thread / patch.columns, patch.left + thread % patch.columns,
                          threads / patch.columns, threads % patch.columns};
  return walk;
}

TERCET_FUNCTION bool is_before_end(SiftPatch patch, int y) { return y < patch.top + patch.rows; }

TERCET_FUNCTION PatchWalk walk_on(PatchWalk walk, SiftPatch patch) {
  walk.y += walk.step_y;
  walk.x += walk.step_x;
  if (walk.x >= patch.left + patch.columns) {
    walk.x -= patch.columns;
    ++walk.y;
  }
  return walk;
}

// The same for a descriptor's square, which when turned fills as little as half of its patch. The
// walk keeps close to the square, but sift_vote decides who votes.
TERCET_STRUCT(FrameWalk) {
  int y, x;
  int end;                      // Of the row.
  float slopes[2], reaches[2];  // The square is where two bands cross, measured along a row.
};

// Pixels that would pass the end of a row are counted on in the next.
TERCET_FUNCTION FrameWalk walk_ahead(FrameWalk walk, SiftPatch patch, int pixels) {
  for (walk.x += pixels; walk.x >= walk.end && ++walk.y < patch.top + patch.rows;) {
    float low = (float)patch.left, high = (float)(patch.left + patch.columns - 1);
    TERCET_UNROLL
    for (int band = 0; band < 2; ++band) {
      const float middle = ((float)walk.y - patch.y) * walk.slopes[band];
      const float from = patch.x + (middle - walk.reaches[band]);
      const float to = patch.x + (middle + walk.reaches[band]);
      low = from > low ? from : low;
      high = to < high ? to : high;
    }
    if (low > high) continue;
    walk.x += (int)ceil(low) - walk.end;
    walk.end = (int)high + 1;
  }
  return walk;
}

TERCET_FUNCTION FrameWalk frame_walk(SiftFrame frame, int thread) {
  // No band may run along the rows. The margin makes up for turning one a little, and for rounding.
  const float tiny = 1e-4f * (fabs(frame.cosine) + fabs(frame.sine));
  const float cosine = fabs(frame.cosine) > tiny ? frame.cosine : tiny;
  const float sine = fabs(frame.sine) > tiny ? frame.sine : tiny;
  const float reach = TERCET_SIFT_REACH + 0.01f;
  // It starts from an empty row above the patch.
  const FrameWalk walk = {frame.patch.top - 1,
                          0,
                          0,
                          {-sine / cosine, cosine / sine},
                          {reach / fabs(cosine), reach / fabs(sine)}};
  return walk_ahead(walk, frame.patch, thread);
}

// Neighbouring pixels vote alike, so neighbouring threads add to different copies of a histogram.
enum { kHistogramCopies = 8 };

// The sort merges this many sorted runs at a time. Each record finds its own new place, by a
// binary search in each of the other runs.
enum { kMergedRuns = 8 };

TERCET_FUNCTION int64_t merged_place(TERCET_GLOBAL const SiftKeypoint* records, int64_t count,
                                     int64_t index, int64_t run) {
  const int64_t own = index - index % run;
  const int64_t first = index - index % (run * kMergedRuns);
  int64_t place = first + (index - own);
  for (int64_t other = first; other < first + run * kMergedRuns && other < count; other += run) {
    if (other == own) continue;
    int low = (int)other, high = (int)(other + run < count ? other + run : count);
    while (low < high) {
      const int middle = low + (high - low) / 2;
      const bool is_before = other < own ? !sift_precedes(records + index, records + middle)
                                         : sift_precedes(records + middle, records + index);
      low = is_before ? middle + 1 : low;
      high = is_before ? high : middle;
    }
    place += low - other;
  }
  return place;
}

TERCET_NAMESPACE_END
