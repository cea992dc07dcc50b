#pragma once

#include <optional>

#include "backend/portable/scan_plan.h"
#include "backend/reduce.hpp"
#include "backend/scan.hpp"
#include "base/arithmetic.hpp"

namespace tercet::impl {

// What a GPU needs for sums in one pass.
struct Chain {
  Chain(Launch& launch, const View& x, const View& results, int group_size) {
    const std::int64_t size = size_of(x.dtype);
    const std::int64_t count = divide_up(x.shape[1], group_size * TERCET_CHAINED_PER_ITEM(size));
    // Each level has a mark for every group_size of the level below.
    plan = {.tiles = divider_of(count),
            .marks = count + count / (group_size - 1),
            .length = x.shape[1],
            .lead = results.shape[1] - x.shape[1]};
    tiles = x.shape[0] * count;
    board = launch.scratch({1 + x.shape[0] * plan.marks * size / 4}, DType::uint64);
    launch.queue().fill_zero(board);
  }

  ScanChainPlan plan{};
  std::int64_t tiles = 0;
  View board{};
};

inline bool is_plain_sum(const View& x, const View& results, const Fold& fold) {
  const auto is_state = [&](DType dtype) {
    return state_for(dtype) == fold.state && size_of(dtype) == size_of(fold.state);
  };
  return fold.term == kTermValue && !fold.is_product && !is(fold.state, kComplex) &&
         is_state(x.dtype) && is_state(results.dtype);
}

// Unless one pass will do, this totals the chunks of each run, scans the totals, and lets each
// chunk run on from the one before it.
// NOLINTNEXTLINE(misc-no-recursion): each level is a chunk's length shorter than the last.
inline void scan_runs(Launch& launch, const ReduceKernels& reduce, const ScanKernels& scan,
                      const View& x, const View& results, const Fold& fold) {
  const std::int64_t chunk = scan.chunk_for(launch, x, fold);
  std::optional<View> carries;
  if (x.shape[1] > chunk) {
    const bool may_chain = x.shape[2] == 1 && is_plain_sum(x, results, fold);
    if (may_chain && scan.sum_in_one_pass(launch, x, results)) return;
    const Dims shape{x.shape[0], divide_up(x.shape[1], chunk), x.shape[2]};
    const View totals = launch.scratch(shape, fold.state);
    carries = launch.scratch(shape, fold.state);
    reduce.fold_chunks(launch, x, std::nullopt, totals, fold.to_totals(), chunk);
    scan_runs(launch, reduce, scan, totals, *carries, fold.of_totals().to_totals());
  }
  scan.scan_chunks(launch, x, carries, results, fold);
}

}  // namespace tercet::impl
