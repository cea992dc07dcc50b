// How a seed becomes numbers. Users store seeds, so none of this may ever change.
//
// Philox4x32-10, keyed by the seed, turns each block's number into four words. Element i of an
// array takes word i of that stream, or words 2i and 2i + 1 as the low and high half of a wide
// draw.
#pragma once

#include "backend/portable/random_plan.h"

#define R123_STATIC_INLINE static inline
#define R123_USE_SSE 0
#include "Random123/philox.h"

TERCET_NAMESPACE_BEGIN

enum { kWordsPerBlock = 4 };

// Attempts after the first replace rejected draws.
TERCET_FUNCTION philox4x32_ctr_t random_block(uint64_t seed, int64_t block, uint32_t attempt) {
  const philox4x32_ctr_t counter = {{(uint32_t)block, (uint32_t)(block >> 32), attempt, 0}};
  const philox4x32_key_t key = {{(uint32_t)seed, (uint32_t)(seed >> 32)}};
  return philox4x32(counter, key);
}

// Evenly spaced in [0, 1), and exact. Conversions are from int, which every instruction set has.
TERCET_REAL_FUNCTION void draw_fraction(const uint32_t* words, Real* fraction) {
  if (sizeof(Real) == 4) {
    *fraction = (Real)(int)(words[0] >> 8) * 0x1p-24f;
  } else {
    const Real coarse = (Real)(int)(words[1] ^ 0x80000000) * 0x1p-32f + 0.5f;
    *fraction = coarse + (Real)(int)(words[0] >> 11) * 0x1p-53f;
  }
}

// `first` and `last` are numbers of the output's dtype, so rounding to it cannot cross them.
TERCET_REAL_FUNCTION Real draw_uniform(const uint32_t* words, Real half_low, Real half_length,
                                       Real first, Real last) {
  Real fraction;
  draw_fraction(words, &fraction);
  const Real value = 2 * (half_low + half_length * fraction);
  const Real raised = value < first ? first : value;
  return raised > last ? last : raised;
}

// Two draws make a pair of normal numbers: sqrt(-2 log(tail)) times the cosine and the sine of
// pi * angle. The tail is in (0, 1], and the angle in [-1, 1).
TERCET_REAL_FUNCTION void draw_polar(const uint32_t* words, Real* tail, Real* angle) {
  Real first, second;
  draw_fraction(words, &first);
  draw_fraction(words + sizeof(Real) / 4, &second);
  // A float's 24 bits alone would cut the distribution off at 5.8 deviations.
  *tail = sizeof(Real) == 4 ? (Real)(int)(words[0] >> 1) * 0x1p-31f + 0x1p-32f : 1 - first;
  *angle = 2 * second - 1;
}

// Lemire's method: the high half of draw * count is the integer, and the low half tells the few
// draws that would bias it. Returns whether the draw is accepted.
TERCET_FUNCTION bool try_integer(const uint32_t* words, int words_per_draw, IntegerRange range,
                                 uint64_t* integer) {
  if (words_per_draw == 1) {
    *integer = range.low + mul_hi(words[0], (uint32_t)range.count);
    return words[0] * (uint32_t)range.count >= (uint32_t)range.threshold;
  }
  const uint64_t draw = (uint64_t)words[1] << 32 | words[0];
  uint64_t high = 0;
  const uint64_t low = mulhilo64(draw, range.count, &high);
  *integer = range.low + (range.count == 0 ? draw : high);
  return low >= range.threshold;
}

// `words` is the first attempt at the draw, which starts at word `first` of its block.
TERCET_FUNCTION uint64_t draw_integer(const uint32_t* words, int words_per_draw, IntegerRange range,
                                      uint64_t seed, int64_t block, int first) {
  uint64_t integer = 0;
  bool is_accepted = try_integer(words, words_per_draw, range, &integer);
  for (uint32_t attempt = 1; !is_accepted; ++attempt) {
    const philox4x32_ctr_t again = random_block(seed, block, attempt);
    is_accepted = try_integer(again.v + first, words_per_draw, range, &integer);
  }
  return integer;
}

TERCET_NAMESPACE_END
