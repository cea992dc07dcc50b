// How the backward passes of the ROI ops cut up images and boxes on a GPU.
#pragma once

#include "backend/portable/divider.h"
#include "backend/portable/roi.h"

TERCET_NAMESPACE_BEGIN

// Some pixels of one image, or some bins of one box.
TERCET_STRUCT(RoiPatch) {
  int64_t owner;
  Range rows, columns;
};

TERCET_STRUCT(RoiTiling) {
  Divider by_patches, by_across;  // Of one owner.
  int rows, columns;              // Of a patch.
};

TERCET_FUNCTION RoiTiling tiling_of(int height, int width, int rows, int columns) {
  const int64_t across = (width - 1) / columns + 1, down = (height - 1) / rows + 1;
  const RoiTiling tiling = {divider_of(across * down), divider_of(across), rows, columns};
  return tiling;
}

TERCET_FUNCTION RoiPatch nth_patch(int64_t index, RoiTiling tiling, int height, int width) {
  const Division owner = divide(index, tiling.by_patches);
  const int down = quotient_of((int)owner.remainder, tiling.by_across);
  const int across = (int)owner.remainder - down * (int)tiling.by_across.divisor;
  const RoiPatch patch = {owner.quotient, nth_run(down, tiling.rows, height),
                          nth_run(across, tiling.columns, width)};
  return patch;
}

enum { kResultIsReal, kResultIsFloat16, kResultIsBFloat16 };

enum { kFarthest = 0x7FFFFFFF };

// A range that is empty as zeros, and grows by atomic maxima.
TERCET_STRUCT(RoiReach) {
  int onward;  // From its beginning to kFarthest.
  int end;
};

TERCET_FUNCTION Range range_of(RoiReach reach) {
  const Range range = {least(kFarthest - reach.onward, reach.end), reach.end};
  return range;
}

TERCET_NAMESPACE_END
