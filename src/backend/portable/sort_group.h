// What one group of GPU threads does in a sort, in CUDA and in OpenCL alike.
//
// A group sorts a tile in local memory: each item orders a few entries in its registers, and then
// runs are merged in pairs, with each item finding by bisection where its share of a merge starts.
// Short rows share a tile and are done at that point. The tiles of longer rows are merged in the
// same way, one pass over memory for each doubling. The earlier entry wins every tie, so the sort
// is stable, and padding stays at the end of its row.
#pragma once

#include "backend/portable/group_prelude.h"
#include "backend/portable/sort_plan.h"

TERCET_NAMESPACE_BEGIN

#ifdef __OPENCL_C_VERSION__
typedef KEY Key;
enum { kGroup = GROUP };
#else
template <class Word, class Key, int kGroup>
struct SortGroup {
#endif

typedef struct __attribute__((aligned(2 * sizeof(Key)))) {
  Key key;
  Key position;
} Entry;

// Null where they are not wanted. Only a pass that is not the last has entries.
typedef struct {
  TERCET_GLOBAL Entry* entries;
  TERCET_GLOBAL Word* values;
  TERCET_GLOBAL int64_t* indices;
} Outputs;

// Two sorted runs, side by side.
typedef struct {
  int begin, middle, end;
} Runs;

enum { kPerItem = kEntryBytesPerItem / sizeof(Entry) };
enum { kTile = kGroup * kPerItem };
enum { kStagedEntries = kTile + kGroup + 1 };  // A merge looks one entry past its end.

// A gap after each item's entries keeps the items in different banks.
TERCET_GROUP_FUNCTION int staged_at(int at) { return at + (int)((uint32_t)at / kPerItem); }

TERCET_GROUP_FUNCTION void stage_own(const Entry* own, int item, TERCET_LOCAL Entry* staged) {
  TERCET_UNROLL
  for (int i = 0; i < kPerItem; ++i) staged[item * (kPerItem + 1) + i] = own[i];
}

// Only neighbours swap, and never from one slot into the next.
TERCET_GROUP_FUNCTION void sort_own(Entry* own, int slot) {
  TERCET_UNROLL
  for (int sweep = 0; sweep < kPerItem; ++sweep) {
    TERCET_UNROLL
    for (int i = 1; i < kPerItem; ++i) {
      if ((i + sweep) % 2 == 0) continue;
      const Entry earlier = own[i - 1], later = own[i];
      const bool swaps = later.key < earlier.key && (i & (slot - 1)) != 0;
      own[i - 1] = swaps ? later : earlier;
      own[i] = swaps ? earlier : later;
    }
  }
}

// Takes the entries of a merge that come after its first `skipped`.
TERCET_GROUP_FUNCTION void merge_own(TERCET_LOCAL const Entry* staged, Runs runs, int skipped,
                                     Entry* own) {
  int left = runs.begin + greatest(0, skipped - (runs.end - runs.middle));
  int limit = least(runs.begin + skipped, runs.middle);
  const int sum = runs.begin + runs.middle + skipped;  // Of the two runs' cursors.
  while (left < limit) {
    const int probe = (left + limit) >> 1;
    const bool is_skipped = staged[staged_at(probe)].key <= staged[staged_at(sum - probe - 1)].key;
    left = is_skipped ? probe + 1 : left;
    limit = is_skipped ? limit : probe;
  }

  int right = sum - left;
  Entry first = staged[staged_at(left)], second = staged[staged_at(right)];
  TERCET_UNROLL
  for (int i = 0; i < kPerItem; ++i) {
    const bool takes_second = right < runs.end && (left >= runs.middle || second.key < first.key);
    own[i] = takes_second ? second : first;
    const Entry next = staged[staged_at(takes_second ? ++right : ++left)];
    first = takes_second ? first : next;
    second = takes_second ? next : second;
  }
}

TERCET_GROUP_FUNCTION void write_tile(const Entry* own, TERCET_GLOBAL const Word* x,
                                      Outputs outputs, MergePlan plan, int tile, int item,
                                      TERCET_LOCAL Entry* staged) {
  stage_own(own, item, staged);
  TERCET_SYNC();
  for (int at = item; at < kTile; at += kGroup) {
    const Entry entry = staged[staged_at(at)];
    const int place = tile * kTile + at;
    const int row = quotient_of(place, plan.padded_length);
    const int column = place - row * (int)plan.padded_length.divisor;
    if (outputs.entries) {
      outputs.entries[place] = entry;
    } else if (row < plan.rows && column < plan.kept) {
      if (outputs.indices) outputs.indices[row * plan.kept + column] = (int64_t)entry.position;
      if (outputs.values) {
        outputs.values[row * plan.kept + column] = recover_word(
            (Word)entry.key, x + (row * plan.length + (int)entry.position), plan.ordering);
      }
    }
  }
  TERCET_SYNC();
}

TERCET_GROUP_FUNCTION void sort_tile(TERCET_GLOBAL const Word* x, Outputs outputs, MergePlan plan,
                                     int tile, int item, TERCET_LOCAL Entry* staged) {
  TERCET_UNROLL
  for (int i = 0; i < kPerItem; ++i) {
    const int at = i * kGroup + item;
    const int row = quotient_of(tile * kTile + at, plan.padded_length);
    const int column = tile * kTile + at - row * (int)plan.padded_length.divisor;
    const bool is_real = row < plan.rows && column < plan.length;
    // Padding reads too, so that no branch keeps the loads from being in flight together.
    const Key key = sort_key(x[is_real ? row * plan.length + column : 0], plan.ordering);
    const Entry entry = {is_real ? key : (Key)-1, (Key)column};
    staged[staged_at(at)] = entry;
  }
  TERCET_SYNC();

  Entry own[kPerItem];
  TERCET_UNROLL
  for (int i = 0; i < kPerItem; ++i) own[i] = staged[item * (kPerItem + 1) + i];
  sort_own(own, plan.slot);
  for (int run = kPerItem; run < plan.slot; run *= 2) {
    stage_own(own, item, staged);
    TERCET_SYNC();
    const int begin = (item * kPerItem) & -(2 * run);
    const Runs runs = {begin, begin + run, begin + 2 * run};
    merge_own(staged, runs, item * kPerItem - begin, own);
    TERCET_SYNC();
  }
  write_tile(own, x, outputs, plan, tile, item, staged);
}

// The runs of `run` entries whose merge fills this tile. The last of a row may be short or empty.
TERCET_GROUP_FUNCTION Runs runs_around(int tile, int run, MergePlan plan) {
  const int padded_length = (int)plan.padded_length.divisor;
  const int row_begin = quotient_of(tile * kTile, plan.padded_length) * padded_length;
  const int row_end = row_begin + padded_length;
  Runs runs;
  runs.begin = row_begin + ((tile * kTile - row_begin) & ~(run | (run - 1)));
  runs.middle = runs.begin + least(run, row_end - runs.begin);
  runs.end = runs.middle + least(run, row_end - runs.middle);
  return runs;
}

// How many entries of the first run go into earlier tiles. One item finds it.
TERCET_GROUP_FUNCTION int find_split(TERCET_GLOBAL const Entry* entries, MergePlan plan, int run,
                                     int tile) {
  const Runs runs = runs_around(tile, run, plan);
  const int skipped = tile * kTile - runs.begin;
  int split = greatest(0, skipped - (runs.end - runs.middle));
  int limit = least(skipped, runs.middle - runs.begin);
  while (split < limit) {
    const int probe = split + ((limit - split) >> 1);
    const bool is_skipped =
        entries[runs.begin + probe].key <= entries[runs.middle + (skipped - probe - 1)].key;
    split = is_skipped ? probe + 1 : split;
    limit = is_skipped ? limit : probe;
  }
  return split;
}

TERCET_GROUP_FUNCTION void merge_tile(TERCET_GLOBAL const Word* x,
                                      TERCET_GLOBAL const Entry* entries,
                                      TERCET_GLOBAL const int* splits, Outputs outputs,
                                      MergePlan plan, int run, int tile, int item,
                                      TERCET_LOCAL Entry* staged) {
  const Runs runs = runs_around(tile, run, plan);
  const int split = splits[tile];
  const int next_split =
      (tile + 1) * kTile < runs.end ? splits[tile + 1] : runs.middle - runs.begin;
  const Runs shares = {0, next_split - split, kTile};
  const int left = runs.begin + split;
  const int right = runs.middle + (tile * kTile - left);
  TERCET_UNROLL
  for (int i = 0; i < kPerItem; ++i) {
    const int at = i * kGroup + item;
    staged[staged_at(at)] = entries[at < shares.middle ? left + at : right + (at - shares.middle)];
  }
  TERCET_SYNC();
  Entry own[kPerItem];
  merge_own(staged, shares, item * kPerItem, own);
  TERCET_SYNC();
  write_tile(own, x, outputs, plan, tile, item, staged);
}

// A team of neighbouring items finds the least key of a chunk, each from eight of its elements.
TERCET_GROUP_FUNCTION void find_least_keys(TERCET_GLOBAL const Word* x, TERCET_GLOBAL Word* keys,
                                           int64_t count, Chunking chunking, int64_t group,
                                           int item, TERCET_LOCAL Key* shares) {
  const int team_shift = (int)chunking.shift - kLeastChunkShift;
  const int member = item & ((1 << team_shift) - 1);
  const int64_t chunk = (group * kGroup + item) >> team_shift;
  Key best = (Key)-1;
  if (chunk < count) {
    const Division place = divide(chunk, chunking.chunks);
    TERCET_GLOBAL const Word* row = x + place.quotient * chunking.length;
    const int first = ((int)place.remainder << chunking.shift) + member;
    TERCET_UNROLL
    for (int i = 0; i < 1 << kLeastChunkShift; ++i) {
      const int column = least(first + (i << team_shift), (int)chunking.length - 1);
      const Key key = sort_key(row[column], chunking.ordering);
      best = key < best ? key : best;
    }
  }
  shares[item] = best;
  TERCET_SYNC();
  if (chunk < count && member == 0) {
    for (int other = item + 1; other < item + (1 << team_shift); ++other) {
      best = shares[other] < best ? shares[other] : best;
    }
    keys[chunk] = (Word)best;
  }
  TERCET_SYNC();
}

#ifndef __OPENCL_C_VERSION__
}
;
#endif

TERCET_NAMESPACE_END
