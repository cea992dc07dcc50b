// A strided copy moves several words to an item. A transposed one turns tiles in local memory, so
// that reads and writes both run along rows.
#include "backend/opencl/kernel.h"
#include "backend/portable/copy.h"

KERNEL copy_strided(IN(Word, source), OUT(Word, target), CopyPlan plan) {
  SEEK(source), SEEK(target);
  FOR_EACH_GROUP(group, (plan.count - 1) / (GROUP * WORDS_PER_ITEM) + 1) {
    const long first = group * GROUP * WORDS_PER_ITEM + get_local_id(0);
    Word words[WORDS_PER_ITEM];
    long places[WORDS_PER_ITEM];
#pragma unroll
    for (int i = 0; i < WORDS_PER_ITEM; ++i) {
      if (first + i * GROUP >= plan.count) break;
      const CopyPlace place = copy_place(&plan, first + i * GROUP);
      words[i] = source[place.source];
      places[i] = place.target;
    }
#pragma unroll
    for (int i = 0; i < WORDS_PER_ITEM; ++i) {
      if (first + i * GROUP < plan.count) target[places[i]] = words[i];
    }
  }
}

enum { kLinesAtOnce = GROUP / kTransposeTile, kLinesPerItem = kTransposeTile / kLinesAtOnce };

KERNEL copy_transposed(IN(Word, source), OUT(Word, target), TransposePlan plan) {
  SEEK(source), SEEK(target);
  local Word tile[kTransposeTile][kTransposeTile + 1];
  const int lane = get_local_id(0) % kTransposeTile, first_line = get_local_id(0) / kTransposeTile;
  FOR_EACH_GROUP(index, plan.tiles.count) {
    const CopyPlace place = copy_place(&plan.tiles, index);
    const long rows = plan.rows - place.row * kTransposeTile;
    const long columns = plan.columns - place.column * kTransposeTile;
    Word words[kLinesPerItem];
#pragma unroll
    for (int i = 0; i < kLinesPerItem; ++i) {
      const int column = first_line + i * kLinesAtOnce;
      words[i] = column < columns && lane < rows
                     ? source[place.source + column * plan.source_pitch + lane]
                     : (Word)0;
    }
#pragma unroll
    for (int i = 0; i < kLinesPerItem; ++i) tile[first_line + i * kLinesAtOnce][lane] = words[i];
    SYNC();
#pragma unroll
    for (int i = 0; i < kLinesPerItem; ++i) {
      const int row = first_line + i * kLinesAtOnce;
      if (row < rows && lane < columns) {
        target[place.target + row * plan.target_pitch + lane] = tile[lane][row];
      }
    }
    SYNC();
  }
}
