// How a GPU shares out non-maximum suppression.
//
// The boxes are taken a round at a time, best first. A round's candidates are compared side by side
// with all boxes kept so far, and with each other. One group then settles them in order. So the
// only table of pairs is that of one round, and boxes that were dropped cost nothing more.
#pragma once

#include "backend/portable/prelude.h"

TERCET_NAMESPACE_BEGIN

// A word has a bit for each of 32 boxes.
enum { kNmsRound = 2048, kNmsWords = kNmsRound / 32 };

TERCET_STRUCT(NmsRound) {
  int first, count;  // Of the candidates, in the order of their scores.
  int most_kept;
  int has_classes;
};

TERCET_FUNCTION int words_for(int boxes) { return (boxes + 31) / 32; }

// A task compares a group of candidates with a word of rivals.
TERCET_FUNCTION int64_t nms_task_count(NmsRound turn, int kept, int group) {
  if (kept >= turn.most_kept) return 0;
  return (int64_t)(words_for(turn.count) + words_for(kept)) * ((turn.count - 1) / group + 1);
}

TERCET_NAMESPACE_END
