// The two nearest candidates of a query, and the tests that make the nearer one a match.
//
// Squared distances are compared as integer keys: those of uint8 descriptors as they are, and those
// of float32 ones by their bits, which sort alike. Nothing depends on the order of the candidates.
#pragma once

#include "backend/portable/prelude.h"

TERCET_NAMESPACE_BEGIN

// Descriptors are read this many bytes at a time.
enum { kChunkBytes = 16 };

// The bits of infinity. NaN lies above, and every distance between uint8 descriptors below.
enum { kFar = 0x7F800000 };

// The squared ratio is a fraction with this denominator. It holds ratios such as 0.8 exactly, so a
// distance of 4 is not less than 0.8 times 5.
enum { kRatioUnit = 1000000000 };

TERCET_STRUCT(Nearest) {
  int best, second;  // kFar if there is none.
  int index;
};

TERCET_STRUCT(MatchCriteria) {
  int squared_ratio;  // 0 turns the test off.
  int cross_check;
  int is_float;
};

TERCET_FUNCTION int distance_key(float squared) { return (int)(float_bits(squared) & 0x7FFFFFFF); }

TERCET_FUNCTION Nearest nothing_near() {
  const Nearest nothing = {kFar, kFar, 0};
  return nothing;
}

// For a candidate that comes after all that were seen.
TERCET_FUNCTION Nearest with_candidate(Nearest seen, int key, int index) {
  const Nearest now = {least(seen.best, key), least(seen.second, greatest(seen.best, key)),
                       key < seen.best ? index : seen.index};
  return now;
}

TERCET_FUNCTION Nearest nearest_of_both(Nearest a, Nearest b) {
  const bool is_b_first = b.best < a.best || (b.best == a.best && b.index < a.index);
  const Nearest both = {least(a.best, b.best),
                        least(least(a.second, b.second), greatest(a.best, b.best)),
                        is_b_first ? b.index : a.index};
  return both;
}

// A search of uint8 descriptors ranks by |candidate|^2 - 2 query . candidate. The rest of the
// distance is the same for all candidates, and is added at the end.
TERCET_FUNCTION Nearest with_query_norm(Nearest seen, int squared_norm) {
  const Nearest whole = {seen.best + (seen.best < kFar ? squared_norm : 0),
                         seen.second + (seen.second < kFar ? squared_norm : 0), seen.index};
  return whole;
}

// In integers, and so without rounding. A float is its significand times a power of two.
TERCET_FUNCTION bool passes_ratio_test(Nearest nearest, MatchCriteria criteria) {
  if (criteria.squared_ratio == 0 || nearest.second == kFar) return true;
  const int best_power = criteria.is_float ? greatest((nearest.best >> 23) - 1, 0) : 0;
  const int second_power = criteria.is_float ? greatest((nearest.second >> 23) - 1, 0) : 0;
  const int64_t best = nearest.best - (best_power << 23);
  const int64_t second = nearest.second - (second_power << 23);
  const int shift = least(second_power - best_power, 63);
  return ((best * kRatioUnit) >> shift) < second * criteria.squared_ratio;
}

TERCET_FUNCTION bool has_match(TERCET_GLOBAL const Nearest* nearest,
                               TERCET_GLOBAL const Nearest* reverse, MatchCriteria criteria,
                               int64_t query) {
  const Nearest own = nearest[query];
  if (own.best == kFar || !passes_ratio_test(own, criteria)) return false;
  return !criteria.cross_check || reverse[own.index].index == query;
}

TERCET_FUNCTION void write_match(TERCET_GLOBAL const Nearest* nearest, MatchCriteria criteria,
                                 int64_t query, TERCET_GLOBAL int64_t* pair,
                                 TERCET_GLOBAL float* length) {
  const Nearest own = nearest[query];
  pair[0] = query;
  pair[1] = own.index;
  *length = sqrt(criteria.is_float ? bits_float((uint32_t)own.best) : (float)own.best);
}

TERCET_NAMESPACE_END
