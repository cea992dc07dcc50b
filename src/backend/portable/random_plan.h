#pragma once

#include "backend/portable/prelude.h"

TERCET_NAMESPACE_BEGIN

// Consecutive integers, in arithmetic that wraps.
TERCET_STRUCT(IntegerRange) {
  uint64_t low;
  uint64_t count;      // 0 stands for 2^64.
  uint64_t threshold;  // The number of possible draws, modulo the count.
};

// Up to 2^24 integers take one word a draw, so that at most one draw in 256 is rejected.
TERCET_FUNCTION bool takes_two_words(IntegerRange range) { return (range.count - 1) >> 24 != 0; }

TERCET_NAMESPACE_END
