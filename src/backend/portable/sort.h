// How elements are ordered. An element is a Word, an unsigned integer of its width, and it sorts by
// a key of that type. All NaNs share the greatest key, and both zeros share one.
#pragma once

#include "backend/portable/divider.h"

// Starts a function of Word: a template parameter in C++, and in OpenCL the type that the host
// names.
#ifdef __OPENCL_C_VERSION__
typedef WORD Word;
#define TERCET_WORD_FUNCTION TERCET_FUNCTION
#else
#define TERCET_WORD_FUNCTION \
  template <class Word>      \
  TERCET_FUNCTION
#endif

TERCET_NAMESPACE_BEGIN

TERCET_STRUCT(Ordering) {
  uint64_t infinity;  // Its bits, or 0 for an integer.
  uint64_t flip;      // The sign of a signed integer; every bit once more to descend.
};

// Masks stand in for choices, which would keep a compiler from vectorising.
TERCET_WORD_FUNCTION Word sort_key(Word word, Ordering ordering) {
  const Word sign = (Word)1 << (8 * sizeof(Word) - 1);
  const Word magnitude = word & (Word)(sign - 1);
  const Word if_real = 0 - (Word)(ordering.infinity != 0);
  const Word if_negative = 0 - (Word)(word >= sign);
  const Word if_nan = 0 - (Word)(magnitude > (Word)ordering.infinity);
  const Word real = (Word)(sign + (magnitude ^ if_negative) - if_negative) | if_nan;
  return ((real & if_real) | (word & ~if_real)) ^ (Word)ordering.flip;
}

// The inverse, which gives +0 for either zero and one NaN for all.
TERCET_WORD_FUNCTION Word word_of_key(Word key, Ordering ordering) {
  const Word sign = (Word)1 << (8 * sizeof(Word) - 1);
  const Word rising = key ^ (Word)ordering.flip;
  const Word if_real = 0 - (Word)(ordering.infinity != 0);
  const Word if_negative = 0 - (Word)(rising < sign);
  const Word real = (rising ^ (if_negative | sign)) - if_negative;
  return (real & if_real) | (rising & ~if_real);
}

// The bits of an element with this key. Memory, which is slow out of order, is read only if several
// words have the key.
TERCET_WORD_FUNCTION Word recover_word(Word key, TERCET_GLOBAL const Word* element,
                                       Ordering ordering) {
  const Word word = word_of_key(key, ordering);
  const bool is_shared = ordering.infinity != 0 && (word == 0 || word == (Word)-1 >> 1);
  return is_shared ? *element : word;
}

TERCET_STRUCT(Search) {
  Ordering ordering;
  int64_t length;
  int64_t passes_equals;
};

// Where the element of some rank lies. A wild index is clamped.
TERCET_FUNCTION int64_t position_of_rank(int64_t rank, TERCET_GLOBAL const int64_t* sorter,
                                         Search search) {
  if (!sorter) return rank;
  const int64_t position = sorter[rank];
  return position < 0 ? 0 : position < search.length ? position : search.length - 1;
}

TERCET_WORD_FUNCTION bool goes_after(Word key, Word other, Search search) {
  return search.passes_equals != 0 ? key >= other : key > other;
}

// Every value takes the same number of steps.
TERCET_WORD_FUNCTION int64_t find_rank(Word value, TERCET_GLOBAL const Word* sorted,
                                       TERCET_GLOBAL const int64_t* sorter, Search search) {
  const Word key = sort_key(value, search.ordering);
  int64_t rank = 0;
  for (int64_t choices = search.length + 1; choices > 1; choices -= choices >> 1) {
    const int64_t further = rank + (choices >> 1);
    const Word element = sorted[position_of_rank(further - 1, sorter, search)];
    if (goes_after(key, sort_key(element, search.ordering), search)) rank = further;
  }
  return rank;
}

// A chunk has from 2^3 to 2^8 elements.
enum { kLeastChunkShift = 3, kGreatestChunkShift = 8 };

// Rows cut into chunks of 2^shift elements, the last of which may be short.
TERCET_STRUCT(Chunking) {
  Ordering ordering;
  Divider chunks;  // In a row.
  Divider chosen;  // Of those.
  int64_t length;
  int64_t shift;
};

// The column of an element of the chosen chunks, if those are laid end to end.
TERCET_FUNCTION int64_t column_of_candidate(int64_t candidate, TERCET_GLOBAL const int64_t* chosen,
                                            Chunking chunking) {
  const int shift = (int)chunking.shift;
  return (chosen[candidate >> shift] << shift) + (candidate & ((1 << shift) - 1));
}

TERCET_WORD_FUNCTION Word key_of_candidate(int64_t candidate, TERCET_GLOBAL const Word* x,
                                           TERCET_GLOBAL const int64_t* chosen, Chunking chunking) {
  const int64_t row = divide(candidate >> chunking.shift, chunking.chosen).quotient;
  const int64_t column = column_of_candidate(candidate, chosen, chunking);
  if (column >= chunking.length) return (Word)-1;
  return sort_key(x[row * chunking.length + column], chunking.ordering);
}

TERCET_WORD_FUNCTION void trace_winner(int64_t winner, TERCET_GLOBAL const Word* x,
                                       TERCET_GLOBAL const int64_t* chosen,
                                       TERCET_GLOBAL Word* values, TERCET_GLOBAL int64_t* indices,
                                       Chunking chunking) {
  const int64_t row = divide(winner, chunking.chosen).quotient;
  const int64_t column =
      column_of_candidate(indices[winner], chosen + row * chunking.chosen.divisor, chunking);
  values[winner] = x[row * chunking.length + column];
  indices[winner] = column;
}

TERCET_NAMESPACE_END
