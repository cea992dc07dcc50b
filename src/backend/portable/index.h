// Lookups by index.
#pragma once

#include "backend/portable/copy.h"

TERCET_NAMESPACE_BEGIN

// Axis 0 is the fastest here.
TERCET_STRUCT(LookupPlan) {
  Divider extents[kCopyMaxRank];
  int64_t table_strides[kCopyMaxRank];
  int64_t index_strides[kCopyMaxRank];
  int64_t picked_strides[kCopyMaxRank];
  int64_t count, rank;
  int64_t step, extent;
};

TERCET_STRUCT(LookupPlace) { int64_t table, index, picked; };

TERCET_FUNCTION LookupPlace lookup_place(const LookupPlan* plan, int64_t position) {
  LookupPlace place = {0, 0, 0};
  TERCET_UNROLL
  for (int axis = 0; axis < kCopyMaxRank; ++axis) {
    if (axis >= plan->rank) break;
    const Division split = divide(position, plan->extents[axis]);
    place.table += split.remainder * plan->table_strides[axis];
    place.index += split.remainder * plan->index_strides[axis];
    place.picked += split.remainder * plan->picked_strides[axis];
    position = split.quotient;
  }
  return place;
}

TERCET_FUNCTION int64_t from_start(int64_t index, int64_t extent) {
  return index < 0 ? index + extent : index;
}

TERCET_FUNCTION bool is_inside(int64_t place, int64_t extent) {
  return (uint64_t)place < (uint64_t)extent;
}

// A table holds, for each place that is used, the number of its last use, counted from 1. It has a
// slot for every place, or else is a hash table, at most half full, whose size is a power of two.
TERCET_FUNCTION int64_t first_slot(int64_t place, int64_t extent, int64_t slots) {
  return slots == extent ? place
                         : (int64_t)((uint64_t)place * 0x9E3779B97F4A7C15UL >> 32) & (slots - 1);
}

TERCET_FUNCTION int64_t next_slot(int64_t slot, int64_t slots) { return (slot + 1) & (slots - 1); }

// The slot that has the place, or else the free one where it would go.
TERCET_FUNCTION int64_t find_slot(TERCET_GLOBAL const int* latest, int64_t slots,
                                  TERCET_GLOBAL const int64_t* indices, int64_t place,
                                  int64_t extent) {
  int64_t slot = first_slot(place, extent, slots);
  while (slots != extent && latest[slot] != 0 &&
         from_start(indices[latest[slot] - 1], extent) != place) {
    slot = next_slot(slot, slots);
  }
  return slot;
}

// The place of a use, or one out of range if a later use has it too.
TERCET_FUNCTION int64_t place_if_latest(TERCET_GLOBAL const int* latest, int64_t slots,
                                        TERCET_GLOBAL const int64_t* indices, int64_t use,
                                        int64_t extent) {
  const int64_t place = from_start(indices[use], extent);
  return latest[find_slot(latest, slots, indices, place, extent)] == use + 1 ? place : extent;
}

TERCET_NAMESPACE_END
