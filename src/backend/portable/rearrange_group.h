// What one group of GPU threads does with a tile, in CUDA and in OpenCL alike; rearrange_plan.h
// explains the tiles. A Word is an element. The source is read in units of 16 bytes, and the target
// is written in Packs. Both pointers are those of whole buffers, and so aligned.
#pragma once

#include "backend/portable/group_prelude.h"
#include "backend/portable/rearrange_plan.h"

TERCET_NAMESPACE_BEGIN

#ifdef __OPENCL_C_VERSION__
enum { kGroup = GROUP };
// PoCL goes wrong on a call that it has specialised for a local array and not inlined.
#undef TERCET_GROUP_FUNCTION
#define TERCET_GROUP_FUNCTION static inline __attribute__((always_inline))
TERCET_GROUP_FUNCTION Word padding(void) { return 0; }
#else
template <class Word, class Pack, int kGroup>
struct RearrangeGroup {
  TERCET_GROUP_FUNCTION Word padding() { return {}; }
#endif

enum {
  kLoads = 4,  // Units that an item has in flight.
  kUnitWords = kUnitBytes / sizeof(Word),
  kPackWords = sizeof(Pack) / sizeof(Word),
  kSectorWords = kSectorBytes / sizeof(Word),
  kGapBytes = sizeof(Word) < 4 ? 4 : sizeof(Word),
  kStageUnits = kStageBytes / kUnitBytes / 32 * 33
};

typedef struct {
  int64_t source, target;
  int first[kBoxRank], end[kBoxRank];  // The part of the box that is not padding.
} Tile;

// A unit of the box, and which of its words are not padding.
typedef struct {
  int64_t source;
  int staged;
  int first, end;
} Piece;

typedef union {
  uint4 whole;
  uint32_t parts[4];
} Unit;

// A gap after every row of banks spreads steps that are powers of two over them.
TERCET_GROUP_FUNCTION TERCET_LOCAL Word* staged_at(TERCET_LOCAL Word* stage, uint32_t place) {
  const uint32_t gap = kGapBytes / sizeof(Word);
  return stage + (place + place / (32 * gap) * gap);
}

TERCET_GROUP_FUNCTION int within_reach(int64_t position) {
  return (int)(position < -kStageBytes      ? -kStageBytes
               : position > 2 * kStageBytes ? 2 * kStageBytes
                                            : position);
}

TERCET_GROUP_FUNCTION Tile tile_at(const RearrangePlan* plan, int64_t index) {
  Tile tile;
  tile.source = plan->source_start;
  tile.target = plan->target_start;
  TERCET_UNROLL
  for (int at = 0; at < kMostTileAxes; ++at) {
    if (at >= kBoxRank && at >= plan->rank) break;
    const TileAxis axis = plan->axes[at];
    const Division split = divide(index, axis.tiles);
    const int64_t start = min(split.remainder * axis.step, axis.last_start);
    index = split.quotient;
    tile.source += start * axis.source_stride;
    tile.target += start * axis.target_stride;
    if (at < kBoxRank) {
      const int64_t first = plan->box[at].before - start * plan->box[at].window_stride;
      tile.first[at] = within_reach(first);
      tile.end[at] = within_reach(first + plan->box[at].length);
    }
  }
  return tile;
}

// The stage's pitches leave each row as far from the start of a unit as it is in the source.
TERCET_GROUP_FUNCTION int stage_start(Tile tile) { return (int)tile.source & (kUnitWords - 1); }

TERCET_GROUP_FUNCTION Piece piece_at(const RearrangePlan* plan, Tile tile, int index) {
  const int line = quotient_of(index, plan->by_row_units);
  const int layer = quotient_of(line, plan->by_rows), row = line - layer * plan->box[1].extent;
  const int start = stage_start(tile) + row * plan->box[1].pitch + layer * plan->box[2].pitch;
  const int column =
      (index - line * (int)plan->by_row_units.divisor) * kUnitWords - (start & (kUnitWords - 1));
  const bool is_real = (row >= tile.first[1]) & (row < tile.end[1]) & (layer >= tile.first[2]) &
                       (layer < tile.end[2]);
  const Piece piece = {
      tile.source + row * plan->box[1].source_stride + layer * plan->box[2].source_stride + column,
      start + column, tile.first[0] - column, is_real ? tile.end[0] - column : 0};
  return piece;
}

// The bits of one part of a unit that lie before a word.
TERCET_GROUP_FUNCTION uint32_t bits_before(int word, int part) {
  if (sizeof(Word) >= 4) return word * (int)sizeof(Word) > 4 * part ? ~0U : 0;
  const int bits = 8 * (word * (int)sizeof(Word) - 4 * part);
  return bits >= 32 ? ~0U : (1U << greatest(bits, 0)) - 1;
}

TERCET_GROUP_FUNCTION void stage_box(TERCET_GLOBAL const Word* source, const RearrangePlan* plan,
                                     Tile tile, TERCET_LOCAL Word* stage) {
  for (int first = TERCET_GROUP_ITEM; first < plan->box_units; first += kLoads * kGroup) {
    Unit units[kLoads];
    Piece pieces[kLoads];
    uint32_t cut = 0;  // A bit for each unit that lies across an end of the array.
    TERCET_UNROLL
    for (int i = 0; i < kLoads; ++i) {
      if (first + i * kGroup >= plan->box_units) break;
      pieces[i] = piece_at(plan, tile, first + i * kGroup);
      TERCET_UNROLL
      for (int part = 0; part < 4; ++part) units[i].parts[part] = 0;
      if (pieces[i].first >= kUnitWords || pieces[i].end <= 0) continue;
      if (pieces[i].source >= plan->first_load && pieces[i].source <= plan->last_load) {
        units[i].whole = *(TERCET_GLOBAL const uint4*)(source + pieces[i].source);
      } else {
        cut |= 1U << i;
      }
    }
    TERCET_UNROLL
    for (int i = 0; i < kLoads; ++i) {
      if (first + i * kGroup >= plan->box_units) break;
      if ((cut >> i & 1) != 0) continue;
      if (plan->has_padding) {
        TERCET_UNROLL
        for (int part = 0; part < 4; ++part) {
          units[i].parts[part] &=
              bits_before(pieces[i].end, part) & ~bits_before(pieces[i].first, part);
        }
      }
      TERCET_LOCAL uint32_t* to = (TERCET_LOCAL uint32_t*)staged_at(stage, pieces[i].staged);
      TERCET_UNROLL
      for (int part = 0; part < 4; ++part) to[part] = units[i].parts[part];
    }
    for (; cut != 0; cut &= cut - 1) {
      const Piece piece = piece_at(plan, tile, first + (int)popcount(~cut & (cut - 1)) * kGroup);
#pragma unroll 4
      for (int i = 0; i < kUnitWords; ++i) {
        const bool is_real = i >= piece.first && i < piece.end;
        staged_at(stage, piece.staged)[i] = is_real ? source[piece.source + i] : padding();
      }
    }
  }
}

// Reads `count` elements of a run, from number `first` on.
TERCET_GROUP_FUNCTION void read_run(TERCET_LOCAL Word* stage, const Digits* along, int start,
                                    int first, int count, Word* words) {
  int places[kPackWords];
  TERCET_UNROLL
  for (int i = 0; i < kPackWords; ++i) places[i] = start + (first + i) * along->steps[0];
  TERCET_UNROLL
  for (int digit = 1; digit < kMostDigits; ++digit) {
    if (digit >= along->count) break;
    TERCET_UNROLL
    for (int i = 0; i < kPackWords; ++i) {
      places[i] += (int)mul_hi((uint32_t)(first + i), along->inverses[digit]) * along->steps[digit];
    }
  }
  TERCET_UNROLL
  for (int i = 0; i < kPackWords; ++i) {
    if (i < count) words[i] = *staged_at(stage, places[i]);
  }
}

TERCET_GROUP_FUNCTION void write_runs(TERCET_LOCAL Word* stage, const RearrangePlan* plan,
                                      Tile tile, TERCET_GLOBAL Word* target) {
  const int shift = plan->team_shift, team = 1 << shift, lane = TERCET_GROUP_ITEM & (team - 1);
  const int length = plan->along.end;
  for (int run = TERCET_GROUP_ITEM >> shift; run < plan->across.end; run += kGroup >> shift) {
    int start = stage_start(tile);
    int64_t offset = tile.target;
    TERCET_UNROLL
    for (int digit = 0; digit < kMostDigits; ++digit) {
      if (digit >= plan->across.count) break;
      const uint32_t quotient =
          digit == 0 ? (uint32_t)run : mul_hi((uint32_t)run, plan->across.inverses[digit]);
      start += (int)quotient * plan->across.steps[digit];
      offset += quotient * plan->target_steps[digit];
    }

    // Packs start on a sector of the cache. What lies before and after them goes word by word.
    TERCET_GLOBAL Word* to = target + offset;
    const int head = least((int)-offset & (kSectorWords - 1), length);
    const int packed = (length - head) & -kPackWords;
    union {
      Pack pack;
      Word words[kPackWords];
    } read;
#pragma unroll 1
    for (int at = head + lane * kPackWords; at < head + packed; at += team * kPackWords) {
      read_run(stage, &plan->along, start, at, kPackWords, read.words);
      *(TERCET_GLOBAL Pack*)(to + at) = read.pack;
    }
#pragma unroll 1
    for (int rest = lane; rest < length - packed; rest += team) {
      const int at = rest < head ? rest : rest + packed;
      Word word;
      read_run(stage, &plan->along, start, at, 1, &word);
      to[at] = word;
    }
  }
}

TERCET_GROUP_FUNCTION void rearrange_tile(TERCET_GLOBAL const Word* source,
                                          TERCET_GLOBAL Word* target, const RearrangePlan* plan,
                                          int64_t index, TERCET_LOCAL uint4* stage) {
  const Tile tile = tile_at(plan, index);
  stage_box(source, plan, tile, (TERCET_LOCAL Word*)stage);
  TERCET_SYNC();
  write_runs((TERCET_LOCAL Word*)stage, plan, tile, target);
  TERCET_SYNC();
}

#ifndef __OPENCL_C_VERSION__
}
;
#endif

TERCET_NAMESPACE_END
