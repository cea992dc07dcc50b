#pragma once

#include "backend/launch.hpp"
#include "backend/portable/match.h"

namespace tercet::impl {

// A list of Nearest is int32, with a last axis for the members.
struct MatchKernels : Interface {
  virtual ~MatchKernels() = default;

  // Both are uint8 or both float32. Their rows are whole chunks, and are aligned as chunks are.
  virtual void find_nearest(Launch& launch, const View& queries, const View& candidates,
                            const View& nearest) const = 0;

  // Sets a bool for each query. `reverse` has the nearest queries of the candidates, and is read
  // only for the cross-check.
  virtual void choose(Launch& launch, const View& nearest, const View& reverse,
                      const MatchCriteria& criteria, const View& is_chosen) const = 0;

  // Writes the pair and the distance of each query that the int64 vector names.
  virtual void collect(Launch& launch, const View& nearest, const View& chosen,
                       const MatchCriteria& criteria, const View& pairs,
                       const View& distance) const = 0;
};

}  // namespace tercet::impl
