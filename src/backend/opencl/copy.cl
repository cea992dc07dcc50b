// A strided copy moves several words to an item.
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
