#pragma once

#include "backend/common/rearrange.hpp"
#include "backend/opencl/run.hpp"

namespace tercet::impl::opencl {

extern const char* const kRearrangeSource;

inline int rearrange_group(const Launch& launch) { return group_size(launch, {kRearrangeSource}); }

// A kernel argument without an offset.
struct Buffer {
  void* memory;
};

// For a plan that was made for groups of that size.
inline void rearrange(Launch& launch, const View& source, const View& target,
                      const RearrangePlan& plan) {
  const int bytes = size_of(source.dtype);
  const std::string pack = "uint" + std::to_string(pack_words(bytes) * bytes / 4);
  run(launch, {kRearrangeSource, define_word("Word", source.dtype) + define("Pack", pack)},
      "rearrange_tiles", Groups{plan.tile_count}, Buffer{source.memory}, Buffer{target.memory},
      plan);
}

}  // namespace tercet::impl::opencl
