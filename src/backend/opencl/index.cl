// An item moves a few words, with all its indices read before any word, so that the two waits for
// memory overlap among them. GATHERS says which way they go.
#include "backend/opencl/kernel.h"
#include "backend/portable/index.h"

KERNEL look_up(OUT(Word, table), IN(long, indices), OUT(Word, picked), LookupPlan plan) {
  SEEK(table), SEEK(indices), SEEK(picked);
  FOR_EACH_GROUP(group, (plan.count - 1) / (GROUP * WORDS_PER_ITEM) + 1) {
    const long first = group * GROUP * WORDS_PER_ITEM + get_local_id(0);
    LookupPlace places[WORDS_PER_ITEM];
    long rows[WORDS_PER_ITEM];
#pragma unroll
    for (int i = 0; i < WORDS_PER_ITEM; ++i) {
      places[i] = lookup_place(&plan, min(first + i * GROUP, plan.count - 1));
      rows[i] = from_start(indices[places[i].index], plan.extent);
    }
    Word words[WORDS_PER_ITEM];
#pragma unroll
    for (int i = 0; i < WORDS_PER_ITEM; ++i) {
      words[i] = (Word)0;
      if (!is_inside(rows[i], plan.extent)) continue;
      words[i] = GATHERS ? table[places[i].table + rows[i] * plan.step] : picked[places[i].picked];
    }
#pragma unroll
    for (int i = 0; i < WORDS_PER_ITEM; ++i) {
      if (first + i * GROUP >= plan.count) break;
#if GATHERS
      picked[places[i].picked] = words[i];
#else
      if (is_inside(rows[i], plan.extent)) table[places[i].table + rows[i] * plan.step] = words[i];
#endif
    }
  }
}
