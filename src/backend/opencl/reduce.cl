// A team of items steps down a tile, several rows at a time. Narrow rows are read as one stream, so
// a long run, a few columns and a wide matrix all load whole packs of LANES neighbours. Each lane
// keeps its own state, and the team halves these in local memory. Very short runs get an item each.
#include "backend/opencl/fold.h"

typedef struct __attribute__((aligned(sizeof(Word) * LANES))) {
  Word lanes[LANES];
} Pack;

// Leaves a state for each of the item's slots. Alignment changes the loads, but not the order.
TERCET_FUNCTION void fold_slots(global const Word* x, global const void* centers,
                                long centers_offset, FoldRule rule, FoldPlan plan, FoldPlace place,
                                local State* folded) {
  const FoldTile tile = place.tile;
  FoldSlot slots[LANES];
  State states[LANES], center[LANES];
#pragma unroll
  for (int lane = 0; lane < LANES; ++lane) {
    slots[lane] = fold_slot(plan, tile, place.member * LANES + lane);
    states[lane] = center[lane] = identity(rule);
    if (slots[lane].rows_left > 0) {
      center[lane] =
          center_at(rule, centers, centers_offset + first_center(plan, tile) + slots[lane].column);
    }
  }

  const long step = plan.team_rows * plan.inner;
  global const Word* from =
      x + first_element(plan, tile) + slots[0].row * plan.inner + slots[0].column;
  const bool is_aligned = step % LANES == 0 && (size_t)from % sizeof(Pack) == 0;
#pragma unroll 1
  for (int row = 0; row < slots[0].rows_left; row += kFoldLoads * plan.team_rows) {
    Pack packs[kFoldLoads] = {0};
    if (is_aligned && row + (kFoldLoads - 1) * plan.team_rows < slots[LANES - 1].rows_left) {
#pragma unroll
      for (int i = 0; i < kFoldLoads; ++i) {
        const union {
          PACK_BITS bits;
          Pack pack;
        } loaded = {*(global const PACK_BITS*)(from + i * step)};
        packs[i] = loaded.pack;
      }
    } else {
#pragma unroll
      for (int i = 0; i < kFoldLoads * LANES; ++i) {
        if (row + i / LANES * plan.team_rows < slots[i % LANES].rows_left) {
          packs[i / LANES].lanes[i % LANES] = from[i / LANES * step + i % LANES];
        }
      }
    }
#pragma unroll
    for (int i = 0; i < kFoldLoads * LANES; ++i) {
      const int lane = i % LANES, down = row + i / LANES * plan.team_rows;
      const State next = term(rule, packs[i / LANES].lanes[lane], center[lane],
                              tile.first_row + (slots[lane].row + down));
      if (down < slots[lane].rows_left) states[lane] = combine(rule, states[lane], next);
    }
    from += kFoldLoads * step;
  }
#pragma unroll
  for (int lane = 0; lane < LANES; ++lane) folded[lane] = states[lane];
}

KERNEL fold_tiles(IN(Word, x), IN(void, centers), OUT(void, results), FoldRule rule, FoldPlan plan,
                  long groups) {
  SEEK(x);
  local State folded[GROUP * LANES];
  const int team_size = plan.team_size.divisor, columns = plan.columns.divisor;
  FOR_EACH_GROUP(group, groups) {
    const FoldPlace place = fold_place(plan, group, get_local_id(0));
    const bool has_tile = place.tile.rows > 0;
    fold_slots(x, centers, centers_offset, rule, plan, place, folded + get_local_id(0) * LANES);
    SYNC();
    local State* states = folded + place.team * team_size * LANES;
    int rows = plan.team_rows;
    do {  // PoCL is much slower to compile a barrier that might be skipped.
      const int count = has_tile ? rows / 2 * columns : 0;
      rows = (rows + 1) / 2;
#pragma unroll 1
      for (int at = place.member; at < count; at += team_size) {
        states[at] = combine(rule, states[at], states[at + rows * columns]);
      }
      SYNC();
    } while (rows > 1);
    const long first = results_offset + first_total(plan, place.tile);
#pragma unroll 1
    for (int at = place.member; at < (has_tile ? place.tile.columns : 0); at += team_size) {
      store(rule, results, first + at, states[at]);
    }
    SYNC();
  }
}

KERNEL fold_short_runs(IN(Word, x), IN(void, centers), OUT(void, results), FoldRule rule,
                       FoldPlan plan, long runs) {
  SEEK(x);
  const int length = plan.length, inner = plan.inner;
  FOR_EACH_ITEM(run, runs) {
    const Division place = divide(run, plan.columns);
    global const Word* from = x + place.quotient * (length * inner) + place.remainder;
    const State center = center_at(rule, centers, centers_offset + run);
    Word words[kShortRun];
#pragma unroll
    for (int row = 0; row < kShortRun; ++row) words[row] = row < length ? from[row * inner] : 0;
    State state = term(rule, words[0], center, 0);
#pragma unroll
    for (int row = 1; row < kShortRun; ++row) {
      if (row < length) state = combine(rule, state, term(rule, words[row], center, row));
    }
    store(rule, results, results_offset + run, state);
  }
}
