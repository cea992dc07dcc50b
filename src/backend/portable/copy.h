// Strided copies on a GPU.
#pragma once

#include "backend/portable/divider.h"

TERCET_NAMESPACE_BEGIN

enum { kCopyMaxRank = 8 };

// Axis 0 is the fastest here.
TERCET_STRUCT(CopyPlan) {
  Divider extents[kCopyMaxRank];
  int64_t source_strides[kCopyMaxRank];
  int64_t target_strides[kCopyMaxRank];
  int64_t count;
  int64_t rank;
};

TERCET_STRUCT(CopyPlace) {
  int64_t source, target;  // Offsets.
};

TERCET_FUNCTION CopyPlace copy_place(const CopyPlan* plan, int64_t index) {
  CopyPlace place = {0, 0};
  TERCET_UNROLL
  for (int axis = 0; axis < kCopyMaxRank; ++axis) {
    if (axis >= plan->rank) break;
    const Division split = divide(index, plan->extents[axis]);
    place.source += split.remainder * plan->source_strides[axis];
    place.target += split.remainder * plan->target_strides[axis];
    index = split.quotient;
  }
  return place;
}

TERCET_NAMESPACE_END
