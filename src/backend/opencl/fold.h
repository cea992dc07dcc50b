// The state that the host names, as in FOLD_REALS, and what kernels do with it. Elements are read
// as a Word of their size.
#pragma once

#include "backend/opencl/kernel.h"
#include "backend/portable/fold.h"
#include "backend/portable/fold_plan.h"

#if defined(FOLD_INTEGERS)
typedef ulong State;
TERCET_FUNCTION State identity(FoldRule rule) { return rule.is_product ? 1 : 0; }
TERCET_FUNCTION State term(FoldRule rule, Word word, State center, long position) {
  return integer_term(rule, word);
}
TERCET_FUNCTION State combine(FoldRule rule, State a, State b) {
  return combine_integers(rule, a, b);
}
TERCET_FUNCTION void store(FoldRule rule, global void* results, long at, State state) {
  store_bits(rule, results, at, finish_integer(rule, state));
}

#elif defined(FOLD_REALS)
typedef Real State;
TERCET_FUNCTION State identity(FoldRule rule) { return -0.f; }
TERCET_FUNCTION State term(FoldRule rule, Word word, State center, long position) {
  return deviation_of(rule, word, sizeof word, 0);
}
TERCET_FUNCTION State combine(FoldRule rule, State a, State b) { return a + b; }
TERCET_FUNCTION void store(FoldRule rule, global void* results, long at, State state) {
  store_rounded(rule, results, at, finish_real(rule, state));
}

#elif defined(FOLD_PAIRS)
typedef RealPair State;
TERCET_FUNCTION State identity(FoldRule rule) {
  const State state = {rule.is_product ? 1 : -0.f, rule.is_product ? 0 : -0.f};
  return state;
}
TERCET_FUNCTION State term(FoldRule rule, Word word, State center, long position) {
#ifdef HAS_COMPLEX_ELEMENTS
  const union {
    Word word;
    State value;
  } element = {word};
  return complex_term(rule, element.value, center);
#else
  return real_pair_term(rule, deviation_of(rule, word, sizeof word, 0), center.first);
#endif
}
TERCET_FUNCTION State combine(FoldRule rule, State a, State b) { return combine_pairs(rule, a, b); }
TERCET_FUNCTION void store(FoldRule rule, global void* results, long at, State state) {
  store_pair(rule, results, at, state);
}

#elif defined(FOLD_KEYS)
typedef Key State;
TERCET_FUNCTION State term(FoldRule rule, Word word, State center, long position) {
  return order_key(rule, word);
}
TERCET_FUNCTION void store(FoldRule rule, global void* results, long at, State state) {
  store_bits(rule, results, at, finish_key(rule, state));
}

#elif defined(FOLD_RANKS) || defined(FOLD_MATCHES)
typedef ulong State;
TERCET_FUNCTION State term(FoldRule rule, Word word, State center, long position) {
#ifdef FOLD_MATCHES
  return match_term(rule, word, center, position);
#else
  return rank_term(rule, word, sizeof word, position);
#endif
}
TERCET_FUNCTION void store(FoldRule rule, global void* results, long at, State state) {
  ((global State*)results)[at] = rule.finish == kFinishPosition ? position_in(rule, state) : state;
}
#endif

#if defined(FOLD_KEYS) || defined(FOLD_RANKS) || defined(FOLD_MATCHES)
TERCET_FUNCTION State identity(FoldRule rule) { return 0; }
TERCET_FUNCTION State combine(FoldRule rule, State a, State b) { return max(a, b); }
#endif

// Reads nothing unless the term needs a center.
TERCET_FUNCTION State center_at(FoldRule rule, global const void* centers, long at) {
  State center = {0};
#if defined(HAS_COMPLEX_ELEMENTS)
  if (has_centered_terms(rule)) center = ((global const State*)centers)[at];
#elif defined(FOLD_PAIRS)
  if (has_centered_terms(rule)) center.first = ((global const Real*)centers)[at];
#elif defined(FOLD_MATCHES)
  center = ((global const Word*)centers)[at];
#endif
  return center;
}
