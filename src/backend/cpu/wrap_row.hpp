// What fold and wrap work out once for all rows of pixels.
#pragma once

#include <cstdint>
#include <vector>

#include "backend/cpu/lane_steps.hpp"
#include "backend/portable/wrap_plan.h"

namespace tercet::impl::cpu {

// How one row of taps, in one row of windows, is added to a strip of a row of pixels. It counts
// real numbers, of which an element has `parts`.
struct RowPlan {
  struct Output {
    std::int64_t first;  // In the strip.
    std::int64_t shift;  // Of the loads, for steps that another vector has too.
    int count;
    int steps_begin, steps_end;
  };

  // The strip is sorted by column modulo `phases`, which is 1 or the stride.
  RowPlan(const WrapAxis& columns, Range strip, int phases, int parts, int lane_bytes, int lanes);

  LaneSteps steps;
  std::vector<Output> vectors;
  std::int64_t reach = 0;  // No load ends later.
};

}  // namespace tercet::impl::cpu
