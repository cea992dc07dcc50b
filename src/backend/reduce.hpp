#pragma once

#include <optional>

#include "backend/fold.hpp"
#include "backend/launch.hpp"

namespace tercet::impl {

// x is [outer, length, inner], and its runs lie along the middle axis.
struct ReduceKernels : Interface {
  virtual ~ReduceKernels() = default;

  // The rows to fold at once, which the thread count must not affect. Short chunks keep rounding
  // errors small, and give every core some work.
  virtual std::int64_t chunk_for(Launch& launch, const View& x, const Fold& fold) const = 0;

  // The results are [outer, chunks, inner]. The terms that need centers get [outer, inner] of them:
  // numbers in the state's precision, or elements to match.
  virtual void fold_chunks(Launch& launch, const View& x, const std::optional<View>& centers,
                           const View& results, const Fold& fold, std::int64_t chunk) const = 0;
};

}  // namespace tercet::impl
