// A chunk of a tile's candidates in local memory. Points that have the same taps form a cell, and
// are linked into its chain, from the last to the first.
//
// A chain is sorted however items race. An item offers its key to a link with an atomic maximum;
// the link keeps the greater key, and the item takes the lesser on to the greater's link. Where
// that takes long, each point looks its successor up instead, in bitmaps of the rows and columns.
#pragma once

enum { kCellSide = (int)kPixelSide + kTaps - 1, kCells = (int)kCellSide * kCellSide };

// A chunk holds the rectangle of a tile under any rotation, if there is room.
enum {
  kChunk = kTaps == 4 && sizeof(Real) == 4 ? 768 : 640,
  kSlots = (int)kChunk / kGroup,
  kChunkWords = kChunk / 32
};
enum { kLongestWalk = 6 };

// A key is the index of a slot's own link, and 0 ends a chain.
enum { kFirstKey = (kCells + 3) / 4 * 4, kLinks = (int)kFirstKey + kChunk };

typedef struct __attribute__((aligned(16))) {
  int of[4];
} FourLinks;

TERCET_STRUCT(Chains) {
  union {
    int links[kLinks];  // The cells' heads come first.
    FourLinks fours[kLinks / 4];
  };
  union {
    uint32_t lines[2][kCellSide][kChunkWords];
    uint32_t line_words[2 * (int)kCellSide * kChunkWords];
  };
  int is_crowded;
};

TERCET_THREAD_FUNCTION int own_slot(int turn) { return turn * kGroup + TERCET_GROUP_ITEM; }

TERCET_THREAD_FUNCTION void clear_chains(TERCET_LOCAL Chains* chains) {
  const FourLinks none = {{0}};
#pragma unroll
  for (int turn = 0; turn * kGroup < kLinks / 4; ++turn) {
    if ((turn + 1) * kGroup <= kLinks / 4 || own_slot(turn) < kLinks / 4)
      chains->fours[own_slot(turn)] = none;
  }
  if (TERCET_GROUP_ITEM == 0) chains->is_crowded = 0;
}

// A slot is empty if its point is -1. The heads are right even if this gives up.
TERCET_THREAD_FUNCTION void link_slots(TERCET_LOCAL Chains* chains, const int* points,
                                       const int* cells) {
  int found[kSlots];
#pragma unroll
  for (int turn = 0; turn < kSlots; ++turn) {
    const int key = kFirstKey + own_slot(turn);
    found[turn] = points[turn] >= 0 ? atomic_max(chains->links + cells[turn], key) : 0;
  }
  int unplaced = 0;
#pragma unroll
  for (int turn = 0; turn < kSlots; ++turn) {
    int key = kFirstKey + own_slot(turn), held = found[turn];
#pragma unroll 1
    for (int left = kLongestWalk; (held != 0) & (left > 0); --left) {
      const int link = greatest(held, key);
      key = least(held, key);
      held = atomic_max(chains->links + link, key);
    }
    unplaced |= held;
  }
  if (unplaced != 0) atomic_max(&chains->is_crowded, 1);
}

TERCET_THREAD_FUNCTION int key_before(TERCET_LOCAL const Chains* chains, int slot, int cell) {
  TERCET_LOCAL const uint32_t* column = chains->lines[0][cell % kCellSide];
  TERCET_LOCAL const uint32_t* row = chains->lines[1][cell / kCellSide];
  int word = slot / 32;
  uint32_t bits = column[word] & row[word] & ((1U << slot % 32) - 1);
#pragma unroll 1
  while (bits == 0 && word > 0) {
    --word;
    bits = column[word] & row[word];
  }
  return bits == 0 ? 0 : kFirstKey + 32 * word + 31 - (int)clz(bits);
}

TERCET_THREAD_FUNCTION void mark_slots(TERCET_LOCAL Chains* chains, const int* points,
                                       const int* cells) {
#pragma unroll
  for (int turn = 0; turn < kSlots; ++turn) {
    const uint32_t slot = own_slot(turn), cell = cells[turn];
    if (points[turn] < 0) continue;
    atomic_or(&chains->lines[0][cell % kCellSide][slot / 32], 1U << slot % 32);
    atomic_or(&chains->lines[1][cell / kCellSide][slot / 32], 1U << slot % 32);
    chains->links[kFirstKey + slot] = (int)cell;
  }
}

// Until a slot has its link, that holds its cell.
TERCET_THREAD_FUNCTION void relink_crowd(TERCET_LOCAL Chains* chains, bool is_crowded,
                                         const int* points, const int* cells) {
  uint32_t turns = 0;
  if (is_crowded) {
#pragma unroll 1
    TERCET_SHARE(word, 2 * (int)kCellSide * kChunkWords) { chains->line_words[word] = 0; }
#pragma unroll
    for (int turn = 0; turn < kSlots; ++turn) turns |= points[turn] >= 0 ? 1U << turn : 0;
  }
  TERCET_SYNC_IF(is_crowded);
  if (is_crowded) mark_slots(chains, points, cells);
  TERCET_SYNC_IF(is_crowded);
#pragma unroll 1
  for (int slot = TERCET_GROUP_ITEM; turns != 0; slot += kGroup, turns >>= 1) {
    TERCET_LOCAL int* link = chains->links + kFirstKey + slot;
    if (turns % 2 != 0) *link = key_before(chains, slot, *link);
  }
  TERCET_SYNC_IF(is_crowded);
}
