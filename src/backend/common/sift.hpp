#pragma once

#include <cstdint>

#include "backend/launch.hpp"
#include "backend/portable/sift_plan.h"

namespace tercet::impl {

// Calls merge(from, to, run) for each pass of a GPU's sort. The last pass writes the keypoints,
// even if all that it has left to do is to copy them.
template <class Merge>
void for_each_merge(Launch& launch, const View& keypoints, const Merge& merge) {
  const View spare = launch.scratch(keypoints.shape, keypoints.dtype);
  for (std::int64_t run = 1; run < keypoints.shape[0]; run *= kMergedRuns * kMergedRuns) {
    merge(keypoints, spare, run);
    merge(spare, keypoints, run * kMergedRuns);
  }
}

}  // namespace tercet::impl
