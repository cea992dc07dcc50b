// How GPU threads unfold and unwrap without a stage. The output is several times the input, so
// neighbouring threads write neighbouring elements, and leave the overlapping reads to the
// first-level cache. Each has several loads in flight.
#pragma once

#include "backend/portable/divider.h"
#include "backend/portable/window.h"

TERCET_NAMESPACE_BEGIN

// A team writes one row of taps for a chunk of windows. It moves the chunk a little for each tap,
// to start on a sector of the cache: writing part of a sector costs as much as reading all of it.
enum { kUnfoldTeam = 32, kUnfoldTurns = 8, kUnfoldChunk = kUnfoldTeam * kUnfoldTurns };

TERCET_STRUCT(UnfoldPlan) {
  Tiling tiling;
  Divider by_tap_rows, by_chunks, by_window_columns;
  int64_t planes, groups;
  int64_t target_start;
  int64_t sector;  // In elements.
};

TERCET_FUNCTION UnfoldPlan plan_unfold(Tiling tiling, int64_t planes, int64_t target_start,
                                       int bytes, int group_size) {
  const int sector = 32 / bytes;
  const int slack = (window_count(tiling) | target_start) % sector == 0 ? 0 : sector - 1;
  const int64_t chunks = ((int64_t)window_count(tiling) + slack - 1) / kUnfoldChunk + 1;
  const int64_t groups = (planes * chunks - 1) / (group_size / kUnfoldTeam) + 1;
  const UnfoldPlan plan = {
      tiling, divider_of(tiling.rows.size), divider_of(chunks), divider_of(tiling.columns.count),
      planes, groups * tiling.rows.size,    target_start,       sector};
  return plan;
}

// A thread writes one element of a row of patches, in this many rows one after the other.
enum { kUnwrapRows = 8 };

TERCET_STRUCT(UnwrapPlan) {
  Tiling tiling;
  Divider by_row_taps, by_taps, by_tap_columns, by_window_rows;
  int64_t rows;  // Of patches, in all planes.
  int64_t threads;
};

TERCET_FUNCTION UnwrapPlan plan_unwrap(Tiling tiling, int64_t planes) {
  const int64_t row_taps = (int64_t)tiling.columns.count * tap_count(tiling);
  const int64_t rows = planes * tiling.rows.count;
  const UnwrapPlan plan = {tiling,
                           divider_of(row_taps),
                           divider_of(tap_count(tiling)),
                           divider_of(tiling.columns.size),
                           divider_of(tiling.rows.count),
                           rows,
                           ((rows - 1) / kUnwrapRows + 1) * row_taps};
  return plan;
}

TERCET_NAMESPACE_END
