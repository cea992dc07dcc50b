// A team of items takes a tile. Each item scans ROWS rows of one column in its registers, and the
// team then scans the items' totals in local memory. Results pass through local memory too, so that
// neighbouring items write neighbouring elements whatever the shape.
#include "backend/opencl/fold.h"

enum { kStaged = GROUP * (ROWS + 1) };

// Combines the totals of the items above this one in its column.
TERCET_FUNCTION State total_above(FoldRule rule, State total, int row, int rows, int columns,
                                  local State* totals) {
  const int item = get_local_id(0);
  totals[item] = total;
  SYNC();
  int distance = 1;
  do {  // PoCL is much slower to compile a barrier that might be skipped.
    if (row >= distance) total = combine(rule, totals[item - distance * columns], total);
    SYNC();
    totals[item] = total;
    SYNC();
    distance *= 2;
  } while (distance < rows);
  return row > 0 ? totals[item - columns] : identity(rule);
}

// The results may be x itself.
KERNEL scan_tiles(global const Word* x, long x_offset, IN(State, carries), global void* results,
                  long results_offset, FoldRule rule, FoldPlan plan, int lead, long groups) {
  SEEK(x);
  local State totals[GROUP];
  local State staged[kStaged + kStaged / 32];
  const int columns = plan.columns.divisor;
  const State zero = {0};
  FOR_EACH_GROUP(group, groups) {
    const FoldPlace place = fold_place(plan, group, get_local_id(0));
    const FoldTile tile = place.tile;
    const FoldSlot slot = fold_slot(plan, tile, place.member);
    const bool has_column = tile.rows > 0 && slot.column < tile.columns;
    const int top = slot.row * ROWS, rows = has_column ? tile.rows - top : 0;

    global const Word* from = x + first_element(plan, tile) + top * plan.inner + slot.column;
    Word words[ROWS];
#pragma unroll
    for (int i = 0; i < ROWS; ++i) words[i] = i < rows ? from[i * plan.inner] : 0;
    State carry = identity(rule);
    if (has_column && tile.chunk > 0) {
      carry = carries[carries_offset + first_total(plan, tile) - plan.inner + slot.column];
    }
    State states[ROWS];
    states[0] = term(rule, words[0], zero, 0);
#pragma unroll
    for (int i = 1; i < ROWS; ++i) {
      states[i] = combine(rule, states[i - 1], term(rule, words[i], zero, 0));
    }
    const State above =
        total_above(rule, states[ROWS - 1], slot.row, plan.team_rows, columns, totals);

    // The tiles of whole rows are staged as they will lie in the results.
    const long origin = first_scanned(plan, fold_tile(plan, group * plan.teams), lead);
    const long first = first_scanned(plan, tile, lead);
    const int initial_rows = tile.chunk == 0 ? lead : 0;
    const int column =
        slot.column + (has_whole_rows(plan) ? (int)(first - origin)
                                            : place.team * (plan.team_rows * ROWS + 1) * columns);
    if (has_column && slot.row < initial_rows) {
      staged[bank_spread(column)] = rule.is_product ? identity(rule) : zero;
    }
#pragma unroll
    for (int i = 0; i < ROWS; ++i) {
      if (i < rows) {
        staged[bank_spread(column + (initial_rows + top + i) * columns)] =
            combine(rule, carry, combine(rule, above, states[i]));
      }
    }
    SYNC();

    if (has_whole_rows(plan)) {
      const int count =
          first_scanned(plan, fold_tile(plan, (group + 1) * plan.teams), lead) - origin;
#pragma unroll 1
      FOR_EACH_IN_GROUP(at, count) {
        store(rule, results, results_offset + origin + at, staged[bank_spread(at)]);
      }
    } else if (has_column) {
#pragma unroll 1
      for (int row = slot.row; row < initial_rows + tile.rows; row += plan.team_rows) {
        store(rule, results, results_offset + first + row * plan.inner + slot.column,
              staged[bank_spread(column + row * columns)]);
      }
    }
    // The barriers of the next total_above guard `staged`. One here would crash PoCL 5.
  }
}

#ifdef FOLD_INTEGERS
// A group takes a chunk, and packs the places of its true elements in local memory.
KERNEL list_true(IN(Word, mask), IN(long, counts), OUT(long, coordinates), FoldRule rule,
                 FlatAxis axis, long size, long chunks) {
  SEEK(mask), SEEK(counts), SEEK(coordinates);
  local State totals[GROUP];
  local ushort places[GROUP * ROWS];
  const int top = get_local_id(0) * ROWS;
  FOR_EACH_GROUP(chunk, chunks) {
    const long start = chunk * GROUP * ROWS, first = chunk > 0 ? counts[chunk - 1] : 0;
    const int count = counts[chunk] - first;
    uint bits = 0;
#pragma unroll
    for (int i = 0; i < ROWS; ++i) {
      if (start + top + i < size) bits |= (uint)mask[start + top + i] << i;
    }
    int next = total_above(rule, popcount(bits), get_local_id(0), GROUP, 1, totals);
#pragma unroll
    for (int i = 0; i < ROWS; ++i) {
      if ((bits >> i & 1) != 0) places[next++] = top + i;
    }
    SYNC();
    FOR_EACH_IN_GROUP(at, count) coordinates[first + at] = coordinate_on(axis, start + places[at]);
    SYNC();
  }
}
#endif
