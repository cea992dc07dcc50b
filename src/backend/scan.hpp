#pragma once

#include <optional>

#include "backend/fold.hpp"
#include "backend/launch.hpp"
#include "backend/portable/fold_plan.h"

namespace tercet::impl {

// x is [outer, length, inner], and its runs lie along the middle axis. The terms need no centers.
struct ScanKernels : Interface {
  virtual ~ScanKernels() = default;

  // The rows that the kernels below take at once, which the thread count must not affect.
  virtual std::int64_t chunk_for(Launch& launch, const View& x, const Fold& fold) const = 0;

  // If there are several chunks, `carries` is [outer, chunks, inner] and holds the state at the end
  // of each. Results that have one more row than x start with 0, or with 1 for a product.
  virtual void scan_chunks(Launch& launch, const View& x, const std::optional<View>& carries,
                           const View& results, const Fold& fold) const = 0;

  // Running sums in a single pass, for runs with an inner extent of 1 whose elements, states and
  // results have the same bits. False, with nothing done, on a device that has no such kernel.
  virtual bool sum_in_one_pass(Launch& /*launch*/, const View& /*x*/,
                               const View& /*results*/) const {
    return false;
  }

  // The mask is one run of bools, and `counts` has the number of true ones up to the end of each
  // chunk of its sum. Writes the int64 coordinate of each.
  virtual void list_true(Launch& launch, const View& mask, const View& counts, const FlatAxis& axis,
                         const View& coordinates) const = 0;
};

}  // namespace tercet::impl
