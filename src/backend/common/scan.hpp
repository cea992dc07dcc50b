#pragma once

#include <optional>

#include "backend/reduce.hpp"
#include "backend/scan.hpp"
#include "base/arithmetic.hpp"

namespace tercet::impl {

// Totals the chunks of each run, scans the totals, and lets each chunk run on from the one before
// it. Unlike a single pass that looks back, this groups the terms alike on every run.
// NOLINTNEXTLINE(misc-no-recursion): each level is a chunk's length shorter than the last.
inline void scan_runs(Launch& launch, const ReduceKernels& reduce, const ScanKernels& scan,
                      const View& x, const View& results, const Fold& fold) {
  const std::int64_t chunk = scan.chunk_for(launch, x, fold);
  std::optional<View> carries;
  if (x.shape[1] > chunk) {
    const Dims shape{x.shape[0], divide_up(x.shape[1], chunk), x.shape[2]};
    const View totals = launch.scratch(shape, fold.state);
    carries = launch.scratch(shape, fold.state);
    reduce.fold_chunks(launch, x, std::nullopt, totals, fold.to_totals(), chunk);
    scan_runs(launch, reduce, scan, totals, *carries, fold.of_totals().to_totals());
  }
  scan.scan_chunks(launch, x, carries, results, fold);
}

}  // namespace tercet::impl
