// What one group of GPU threads does in a pass of a radix sort, in CUDA and in OpenCL alike.
//
// One kernel counts the digits of each tile. Once the counts have been summed along the rows, a
// second orders each tile by that digit in local memory, four bits at a time, and writes the words
// of each digit as one run. Words move as they are and give their keys anew, so a sort of values
// needs no positions.
#pragma once

#include "backend/portable/group_sum.h"
#include "backend/portable/sort_plan.h"

TERCET_NAMESPACE_BEGIN

#ifdef __OPENCL_C_VERSION__
typedef KEY Key;
enum { kGroup = GROUP, kPerItem = PER_ITEM, kHasPositions = HAS_POSITIONS };
#else
template <class Word, class Key, int kGroup, int kPerItem, bool kHasPositions>
struct RadixGroup {
#endif

enum { kTile = kGroup * kPerItem };
enum { kDigitsPerItem = kRadix / kGroup };

// An item has 16 counters, in pairs: those of n and of n + 8 are the halves of one word.
enum { kCounterPairs = 8 };

typedef struct __attribute__((aligned(16))) {
  union {
    Key words[kTile];
    uint16_t counters[2 * kCounterPairs * kGroup];
    uint32_t pairs[kCounterPairs * kGroup];
  } staged;
  uint32_t shares[kRadix], teams[kGroup / kSumTeam];
  uint32_t positions[kHasPositions ? kTile : 1];
} Room;

// Null where they are not wanted. A source without positions is in its first order.
typedef struct {
  TERCET_GLOBAL Word* words;
  TERCET_GLOBAL uint32_t* positions;
  TERCET_GLOBAL int64_t* indices;
} Lists;

typedef struct {
  int64_t row;
  int first, count;
} Tile;

TERCET_GROUP_FUNCTION Tile tile_of(RadixPlan plan, int64_t number) {
  const Division place = divide(number, plan.tiles);
  const int first = (int)place.remainder * kTile;
  const Tile tile = {place.quotient, first, least(plan.length - first, kTile)};
  return tile;
}

TERCET_GROUP_FUNCTION uint32_t bits_from(int shift, Key word, Ordering ordering) {
  return (uint32_t)(sort_key((Word)word, ordering) >> shift);
}

TERCET_GROUP_FUNCTION void load_words(TERCET_GLOBAL const Word* words, RadixPlan plan, Tile tile,
                                      Key* own) {
  words += tile.row * plan.length + tile.first + TERCET_GROUP_ITEM;
  TERCET_UNROLL_ON_GPU
  for (int i = 0; i < kPerItem; ++i) {
    own[i] = i * kGroup < tile.count - TERCET_GROUP_ITEM ? words[i * kGroup] : 0;
  }
}

// The counts are [rows, tiles, kRadix].
TERCET_GROUP_FUNCTION void count_tile(TERCET_GLOBAL const Word* words, TERCET_GLOBAL int* counts,
                                      RadixPlan plan, int64_t number, TERCET_LOCAL int* tallies) {
  const Tile tile = tile_of(plan, number);
  Key own[kPerItem];
  load_words(words, plan, tile, own);
  TERCET_SHARE(digit, kRadix) tallies[digit] = 0;
  TERCET_SYNC();
  TERCET_UNROLL_ON_GPU
  for (int i = 0; i < kPerItem; ++i) {
    const uint32_t digit = bits_from((int)plan.shift, own[i], plan.ordering) % kRadix;
    if (i * kGroup < tile.count - TERCET_GROUP_ITEM) atomic_add(&tallies[digit], 1);
  }
  TERCET_SYNC();
  TERCET_SHARE(digit, kRadix) counts[number * kRadix + digit] = tallies[digit];
}

// This item's counter for the four low bits of a value.
TERCET_GROUP_FUNCTION uint32_t counter_of(uint32_t value) {
  return 2 * (value % kCounterPairs * kGroup + TERCET_GROUP_ITEM) + value / kCounterPairs % 2;
}

// Turns each counter into the sum of those of lesser values, and of earlier items.
TERCET_GROUP_FUNCTION void sum_counters(TERCET_LOCAL Room* room) {
  TERCET_LOCAL uint32_t* pairs = room->staged.pairs + TERCET_GROUP_ITEM * kCounterPairs;
  uint32_t own[kCounterPairs], sum = 0, total;
  TERCET_UNROLL_ON_GPU
  for (int i = 0; i < kCounterPairs; ++i) {
    own[i] = sum;
    sum += pairs[i];
  }
  const uint32_t before = sum_before(sum, kGroup, room->shares, room->teams, &total);
  TERCET_UNROLL_ON_GPU
  for (int i = 0; i < kCounterPairs; ++i) pairs[i] = own[i] + before + (total << 16);
}

// Orders the staged tile by four bits, stably. What lies past its end stays there.
TERCET_GROUP_FUNCTION void order_staged(Ordering ordering, int shift, int count,
                                        TERCET_LOCAL Room* room) {
  const int item = TERCET_GROUP_ITEM, first = item * kPerItem;
  Key words[kPerItem];
  uint32_t positions[kPerItem], places[kPerItem];
  TERCET_UNROLL_ON_GPU
  for (int i = 0; i < kPerItem; ++i) words[i] = room->staged.words[first + i];
  TERCET_SYNC();
  TERCET_UNROLL_ON_GPU
  for (int i = 0; i < 2 * kCounterPairs; ++i) room->staged.counters[counter_of(i)] = 0;
  TERCET_UNROLL_ON_GPU
  for (int i = 0; i < kPerItem; ++i) {
    places[i] = counter_of(i < count - first ? bits_from(shift, words[i], ordering) : 15);
    ++room->staged.counters[places[i]];
  }
  TERCET_SYNC();
  sum_counters(room);
  TERCET_SYNC();
  TERCET_UNROLL_ON_GPU
  for (int i = 0; i < kPerItem; ++i) {
    places[i] = room->staged.counters[places[i]]++;
    if (kHasPositions) positions[i] = room->positions[first + i];
  }
  TERCET_SYNC();
  TERCET_UNROLL_ON_GPU
  for (int i = 0; i < kPerItem; ++i) {
    room->staged.words[places[i]] = words[i];
    if (kHasPositions) room->positions[places[i]] = positions[i];
  }
  TERCET_SYNC();
}

// Leaves in `shares`, for each digit, how far its words move from the ordered tile into their row.
TERCET_GROUP_FUNCTION void find_moves(TERCET_GLOBAL const int* sums, RadixPlan plan, Tile tile,
                                      int64_t number, TERCET_LOCAL Room* room) {
  const int first = TERCET_GROUP_ITEM * kDigitsPerItem;
  TERCET_GLOBAL const int* up_to_here = sums + number * kRadix + first;
  TERCET_GLOBAL const int* in_row =
      sums + ((tile.row + 1) * plan.tiles.divisor - 1) * kRadix + first;
  uint32_t moves[kDigitsPerItem], elsewhere = 0, total;
  TERCET_UNROLL_ON_GPU
  for (int i = 0; i < kDigitsPerItem; ++i) {
    const int earlier = tile.first > 0 ? up_to_here[i - kRadix] : 0;
    moves[i] = elsewhere + earlier;
    elsewhere += in_row[i] - (up_to_here[i] - earlier);
  }
  const uint32_t lesser = sum_before(elsewhere, kGroup, room->shares, room->teams, &total);
  TERCET_UNROLL_ON_GPU
  for (int i = 0; i < kDigitsPerItem; ++i) room->shares[first + i] = lesser + moves[i];
  TERCET_SYNC();
}

// `sums` has the counts of each tile and of those before it in its row.
TERCET_GROUP_FUNCTION void scatter_tile(Lists source, Lists target, TERCET_GLOBAL const int* sums,
                                        RadixPlan plan, int64_t number, TERCET_LOCAL Room* room) {
  const Tile tile = tile_of(plan, number);
  const int item = TERCET_GROUP_ITEM;
  Key own[kPerItem];
  load_words(source.words, plan, tile, own);
  TERCET_UNROLL_ON_GPU
  for (int i = 0; i < kPerItem; ++i) {
    const int at = i * kGroup + item, column = tile.first + at;
    room->staged.words[at] = own[i];
    if (!kHasPositions) continue;
    const bool is_listed = source.positions && at < tile.count;
    room->positions[at] = is_listed ? source.positions[tile.row * plan.length + column] : column;
  }
  TERCET_SYNC();
#pragma unroll 1
  for (int shift = 0; shift < 8; shift += 4) {
    order_staged(plan.ordering, (int)plan.shift + shift, tile.count, room);
  }
  find_moves(sums, plan, tile, number, room);

  const int64_t row = tile.row * plan.kept;
  TERCET_UNROLL_ON_GPU
  for (int i = 0; i < kPerItem; ++i) {
    const int at = i * kGroup + item;
    const Key word = room->staged.words[at];
    const uint32_t to = at + room->shares[bits_from((int)plan.shift, word, plan.ordering) % kRadix];
    if (at >= tile.count || to >= (uint32_t)plan.kept) continue;
    if (!kHasPositions || target.words) target.words[row + to] = (Word)word;
    if (kHasPositions && target.positions) target.positions[row + to] = room->positions[at];
    if (kHasPositions && target.indices) target.indices[row + to] = room->positions[at];
  }
  TERCET_SYNC();
}

#ifndef __OPENCL_C_VERSION__
}
;
#endif

TERCET_NAMESPACE_END
