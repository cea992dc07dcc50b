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

// A GPU finds the last use of each place in three launches.
enum { kClearLatest, kRaiseLatest, kKeepLatest };

TERCET_NAMESPACE_END
