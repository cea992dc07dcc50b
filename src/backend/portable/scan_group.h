// Running sums of long runs in one pass, in CUDA and in OpenCL alike.
//
// A group scans a tile in local memory, posts its total on a board in global memory, and adds what
// earlier tiles have posted. The last of every kGroup tiles also posts the total of them all, and
// so on up. Which totals a tile adds, and in what order, follows from its number alone, so the bits
// repeat. A tile waits only for totals, never for another's running sum, so there is no chain of
// waits. Groups draw their tiles' numbers as they start, so those they wait for have started too.
#pragma once

#include "backend/portable/group_sum.h"
#include "backend/portable/scan_plan.h"

TERCET_NAMESPACE_BEGIN

#ifdef __OPENCL_C_VERSION__
enum { kGroup = GROUP };
#else
template <class Addend, int kGroup>
struct ScanGroup {
#endif

enum { kPerItem = TERCET_CHAINED_PER_ITEM(sizeof(Addend)), kTile = kGroup * kPerItem };

// A total is posted 32 bits to a word, whose other half says that it is there. No fence is needed.
enum { kMarkWords = sizeof(Addend) / 4 };

typedef union {
  Addend value;
  uint32_t pieces[kMarkWords];
} Mark;

typedef struct __attribute__((aligned(16))) {
  Addend staged[kTile], shares[kGroup], teams[kGroup / kSumTeam];
  int ticket;
} Room;

TERCET_GROUP_FUNCTION void post(volatile TERCET_GLOBAL uint64_t* to, Addend total) {
  const Mark mark = {total};
  TERCET_UNROLL_ON_GPU
  for (int i = 0; i < kMarkWords; ++i) to[i] = (uint64_t)1 << 32 | mark.pieces[i];
}

TERCET_GROUP_FUNCTION Addend wait_for(volatile TERCET_GLOBAL const uint64_t* from) {
  Mark mark;
  TERCET_UNROLL_ON_GPU
  for (int i = 0; i < kMarkWords; ++i) {
    uint64_t word = from[i];
    while (word == 0) word = from[i];
    mark.pieces[i] = (uint32_t)word;
  }
  return mark.value;
}

// The sum of the tiles before this one in its run, whose marks lie level after level.
TERCET_GROUP_FUNCTION Addend look_back(TERCET_GLOBAL uint64_t* marks, int number, int count,
                                       Addend total, TERCET_LOCAL Room* room) {
  Addend carry = (Addend)-0.f;
  bool is_last = true;
  do {
    const int item = TERCET_GROUP_ITEM, rank = number % kGroup;
    Addend earlier = (Addend)-0.f;
    if (item < rank) earlier = wait_for(marks + (number - rank + item) * kMarkWords);
    sum_before(earlier, kGroup, room->shares, room->teams, &earlier);
    carry += earlier;
    total += earlier;
    is_last = is_last && rank == kGroup - 1;
    marks += count * kMarkWords;
    count /= kGroup;
    number /= kGroup;
    if (is_last && item == 0) post(marks + number * kMarkWords, total);
  } while (number > 0);
  return carry;
}

// The board starts as zeros. Its first word counts the tiles that have been drawn.
TERCET_GROUP_FUNCTION void scan_next_tile(TERCET_GLOBAL const Addend* x,
                                          TERCET_GLOBAL Addend* results,
                                          TERCET_GLOBAL uint64_t* board, ScanChainPlan plan,
                                          TERCET_LOCAL Room* room) {
  const int item = TERCET_GROUP_ITEM, tiles = (int)plan.tiles.divisor;
  if (item == 0) room->ticket = atomic_add((TERCET_GLOBAL int*)board, 1);
  TERCET_SYNC();
  const int run = quotient_of(room->ticket, plan.tiles), number = room->ticket - run * tiles;
  const int64_t first = (int64_t)number * kTile;
  const int count = plan.length - first < kTile ? (int)(plan.length - first) : kTile;
  x += run * plan.length + first + item;
  results += run * (plan.length + plan.lead) + plan.lead + first + item;

  Addend own[kPerItem];
  TERCET_UNROLL_ON_GPU
  for (int i = 0; i < kPerItem; ++i) own[i] = i * kGroup < count - item ? x[i * kGroup] : 0;
  TERCET_UNROLL_ON_GPU
  for (int i = 0; i < kPerItem; ++i) room->staged[i * kGroup + item] = own[i];
  TERCET_SYNC();
  TERCET_LOCAL Addend* mine = room->staged + item * kPerItem;
  Addend sum = (Addend)-0.f, total;
  TERCET_UNROLL_ON_GPU
  for (int i = 0; i < kPerItem; ++i) mine[i] = sum += mine[i];
  const Addend before = sum_before(sum, kGroup, room->shares, room->teams, &total);
  TERCET_GLOBAL uint64_t* marks = board + 1 + run * plan.marks * kMarkWords;
  if (item == 0) post(marks + number * kMarkWords, total);
  TERCET_UNROLL_ON_GPU
  for (int i = 0; i < kPerItem; ++i) mine[i] += before;

  // The carry joins last, so that small terms do not vanish in a large sum.
  const Addend carry = look_back(marks, number, tiles, total, room);
  TERCET_UNROLL_ON_GPU
  for (int i = 0; i < kPerItem; ++i) {
    if (i * kGroup < count - item) results[i * kGroup] = carry + room->staged[i * kGroup + item];
  }
  if (plan.lead != 0 && number == 0 && item == 0) results[-1] = 0;
}

#ifndef __OPENCL_C_VERSION__
}
;
#endif

TERCET_NAMESPACE_END
