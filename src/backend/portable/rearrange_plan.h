// A GPU transposes, unfolds and unwraps in one way. A group stages a box of the source in local
// memory, as it lies and with zeros for padding. It then writes the runs of the target that come
// from that box, in aligned packs. All tiles have one shape, so the host can say once where in the
// stage each element of each run lies. The last tile of an axis overlaps the one before it.
#pragma once

#include "backend/portable/divider.h"

TERCET_NAMESPACE_BEGIN

enum { kStageBytes = 30 << 10, kUnitBytes = 16, kSectorBytes = 32 };
enum { kBoxRank = 3, kMostTileAxes = 8, kMostDigits = 5 };

// Counts windows, which in a transposition are single elements.
TERCET_STRUCT(TileAxis) {
  Divider tiles;
  int64_t step, last_start;
  int64_t source_stride, target_stride;
};

// Counts elements of the source.
TERCET_STRUCT(BoxAxis) {
  int64_t source_stride, length;
  int window_stride, before;
  int extent, pitch;  // In the stage.
};

// A place in the stage, as a function of a number below 2^16 with digits of mixed radix. It is the
// sum of each step times the number's quotient by that digit's unit.
TERCET_STRUCT(Digits) {
  uint32_t inverses[kMostDigits];  // 2^32 / unit, rounded up. The first unit is 1.
  int steps[kMostDigits];
  int count;
  int end;  // Of the numbers.
};

TERCET_STRUCT(RearrangePlan) {
  TileAxis axes[kMostTileAxes];  // The first ones are those of the box.
  BoxAxis box[kBoxRank];         // The first is dense.
  Divider by_row_units, by_rows;
  Digits along, across;               // One run; the starts of all runs.
  int64_t target_steps[kMostDigits];  // For the digits of `across`.
  int64_t source_start, target_start;
  int64_t first_load, last_load;  // Units that start here lie wholly within the source.
  int64_t tile_count;
  int rank;
  int box_units;
  int team_shift;  // 2^this items share a run.
  int has_padding;
};

TERCET_NAMESPACE_END
