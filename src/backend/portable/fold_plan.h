// How reductions and scans divide [outer, length, inner], where the runs lie along the middle axis.
// Each of the outer matrices is cut into chunks of rows and strips of columns. A tile is where a
// chunk meets a strip.
#pragma once

#include "backend/portable/divider.h"

TERCET_NAMESPACE_BEGIN

enum {
  kFoldLoads = 4,     // That a GPU's thread has in flight.
  kShortRun = 8,      // A run up to this long gets one thread,
  kStripThreads = 32  // unless the rows are wider than this many threads.
};

TERCET_STRUCT(FoldPlan) {
  int64_t length, inner, chunk;
  int64_t tiles;
  Divider strips, chunks;
  Divider columns;  // Of a strip.

  // On a GPU, a group is divided into teams. Each takes a tile, and has threads for several rows.
  Divider team_size;
  int32_t teams, team_rows;
};

TERCET_STRUCT(FoldTile) {
  int64_t matrix, chunk;
  int64_t first_row, first_column;
  int rows, columns;
};

// Tiles are numbered in the order of memory. All that are past the last lie at the end of the
// array, and have no rows.
TERCET_FUNCTION FoldTile fold_tile(FoldPlan plan, int64_t number) {
  const Division strip = divide(number < plan.tiles ? number : plan.tiles, plan.strips);
  const Division chunk = divide(strip.quotient, plan.chunks);
  FoldTile tile;
  tile.matrix = chunk.quotient;
  tile.chunk = chunk.remainder;
  tile.first_row = chunk.remainder * plan.chunk;
  tile.first_column = strip.remainder * plan.columns.divisor;
  const int64_t rows = number < plan.tiles ? plan.length - tile.first_row : 0;
  const int64_t columns = plan.inner - tile.first_column;
  tile.rows = (int)(rows < plan.chunk ? rows : plan.chunk);
  tile.columns = (int)(columns < plan.columns.divisor ? columns : plan.columns.divisor);
  return tile;
}

// Whether tiles, and their rows, follow one another in memory.
TERCET_FUNCTION bool has_whole_rows(FoldPlan plan) { return plan.columns.divisor == plan.inner; }

// Where a tile starts in the input,
TERCET_FUNCTION int64_t first_element(FoldPlan plan, FoldTile tile) {
  return (tile.matrix * plan.length + tile.first_row) * plan.inner + tile.first_column;
}

// in [outer, chunks, inner],
TERCET_FUNCTION int64_t first_total(FoldPlan plan, FoldTile tile) {
  return (tile.matrix * plan.chunks.divisor + tile.chunk) * plan.inner + tile.first_column;
}

// in [outer, inner],
TERCET_FUNCTION int64_t first_center(FoldPlan plan, FoldTile tile) {
  return tile.matrix * plan.inner + tile.first_column;
}

// and in the results of a scan, where a first chunk also writes `lead` initial rows.
TERCET_FUNCTION int64_t first_scanned(FoldPlan plan, FoldTile tile, int lead) {
  return first_element(plan, tile) + (tile.matrix + (tile.chunk > 0 ? 1 : 0)) * lead * plan.inner;
}

// A thread's place among the teams.
TERCET_STRUCT(FoldPlace) {
  FoldTile tile;
  int team, member;
};

TERCET_FUNCTION int64_t fold_group_count(FoldPlan plan) {
  return (plan.tiles + plan.teams - 1) / plan.teams;
}

TERCET_FUNCTION FoldPlace fold_place(FoldPlan plan, int64_t group, int thread) {
  FoldPlace place;
  place.team = quotient_of(thread, plan.team_size);
  place.member = thread - place.team * (int)plan.team_size.divisor;
  place.tile =
      fold_tile(plan, place.team < plan.teams ? group * plan.teams + place.team : plan.tiles);
  return place;
}

// One of the team_rows x columns places at which a team reads, in row-major order.
TERCET_STRUCT(FoldSlot) {
  int row, column;
  int rows_left;  // From this one to the end of the tile. Not positive outside it.
};

TERCET_FUNCTION FoldSlot fold_slot(FoldPlan plan, FoldTile tile, int number) {
  FoldSlot slot;
  slot.row = quotient_of(number, plan.columns);
  slot.column = number - slot.row * (int)plan.columns.divisor;
  slot.rows_left = slot.column < tile.columns ? tile.rows - slot.row : 0;
  return slot;
}

// A gap after every 32 values keeps the rows of neighbouring threads in different banks.
TERCET_FUNCTION int bank_spread(int position) { return position + (position >> 5); }

// Along one axis of a row-major array.
TERCET_STRUCT(FlatAxis) { Divider stride, extent; };

TERCET_FUNCTION int64_t coordinate_on(FlatAxis axis, int64_t position) {
  return divide(divide(position, axis.stride).quotient, axis.extent).remainder;
}

TERCET_NAMESPACE_END
