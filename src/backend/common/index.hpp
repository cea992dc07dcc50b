// Plans for the lookups of a GPU.
#pragma once

#include "backend/common/copy.hpp"
#include "backend/index.hpp"
#include "backend/portable/index.h"

namespace tercet::impl {

// Where whole rows are looked up, their elements move as wider words.
inline Lookup with_wide_elements(Lookup lookup) {
  if (lookup.indices.strides[-1] != 0) return lookup;
  // The step has to allow it as any stride does, so it stands in for one.
  Lookup wide = lookup;
  wide.table.strides[0] |= lookup.step;
  widen_elements(wide.table, wide.picked);
  const std::int64_t factor = size_of(wide.table.dtype) / size_of(lookup.table.dtype);
  wide.table.strides[0] = lookup.table.strides[0] / factor;
  wide.step = lookup.step / factor;
  return wide;
}

inline LookupPlan plan_lookup(const Lookup& lookup) {
  LookupPlan plan{};
  plan.rank = lookup.picked.shape.rank();
  plan.count = lookup.picked.size();
  plan.step = lookup.step;
  plan.extent = lookup.extent;
  for (int axis = 0; axis < plan.rank; ++axis) {
    plan.extents[axis] = divider_of(lookup.picked.shape[-1 - axis]);
    plan.table_strides[axis] = lookup.table.strides[-1 - axis];
    plan.index_strides[axis] = lookup.indices.strides[-1 - axis];
    plan.picked_strides[axis] = lookup.picked.strides[-1 - axis];
  }
  return plan;
}

}  // namespace tercet::impl
