// Plans for the strided copies of a GPU.
#pragma once

#include <cstdint>

#include "backend/launch.hpp"
#include "backend/portable/copy.h"

namespace tercet::impl {

static_assert(kCopyMaxRank == kMaxRank);

inline bool is_one_run(const View& source, const View& target) {
  return source.size() == source.shape[-1] && source.strides[-1] == 1 && target.strides[-1] == 1;
}

// Pairs up neighbouring elements, for as long as both views allow it, up to 16 bytes.
inline void widen_elements(View& source, View& target) {
  const auto can_pair = [](const View& view) {
    bool is_even = view.strides[-1] == 1 && view.shape[-1] % 2 == 0 && view.offset % 2 == 0;
    for (int axis = 0; axis + 1 < view.shape.rank(); ++axis) is_even &= view.strides[axis] % 2 == 0;
    return is_even;
  };
  for (const DType wider : {DType::uint16, DType::uint32, DType::uint64, DType::complex128}) {
    if (size_of(wider) != 2 * size_of(source.dtype)) continue;
    if (!can_pair(source) || !can_pair(target)) return;
    for (View* view : {&source, &target}) {
      view->dtype = wider;
      view->offset /= 2;
      view->shape[-1] /= 2;
      for (int axis = 0; axis + 1 < view->shape.rank(); ++axis) view->strides[axis] /= 2;
    }
  }
}

inline CopyPlan plan_copy(const View& source, const View& target) {
  CopyPlan plan{};
  plan.rank = source.shape.rank();
  plan.count = source.size();
  for (int axis = 0; axis < plan.rank; ++axis) {
    plan.extents[axis] = divider_of(source.shape[-1 - axis]);
    plan.source_strides[axis] = source.strides[-1 - axis];
    plan.target_strides[axis] = target.strides[-1 - axis];
  }
  return plan;
}

}  // namespace tercet::impl
