#pragma once

#include "backend/common/rearrange.hpp"
#include "backend/opencl/run.hpp"

namespace tercet::impl::opencl {

extern const char* const kRearrangeSource;

inline int rearrange_group(const Launch& launch) {
  return group_size(launch, {kRearrangeSource, "", kRearrangeGroup});
}

// For a plan that was made for groups of that size.
inline void rearrange(Launch& launch, const View& source, const View& target,
                      const RearrangePlan& plan) {
  run(launch, {kRearrangeSource, define_word("Word", source.dtype), kRearrangeGroup},
      "rearrange_tiles", Groups{plan.tile_count}, static_cast<cl_mem>(source.memory),
      static_cast<cl_mem>(target.memory), plan);
}

}  // namespace tercet::impl::opencl
