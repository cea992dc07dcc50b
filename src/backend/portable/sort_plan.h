// How a GPU's sorts lay rows out.
#pragma once

#include "backend/portable/sort.h"

TERCET_NAMESPACE_BEGIN

// An item holds this many bytes of entries, each a key and a position of 4 or 8 bytes.
enum { kEntryBytesPerItem = 64 };

// Rows are padded to whole slots and laid end to end, in fewer than 2^31 entries. A slot is a power
// of two: the whole of a short row, or else one tile.
TERCET_STRUCT(MergePlan) {
  Ordering ordering;
  Divider padded_length;
  int32_t rows;
  int32_t length;
  int32_t kept;  // The length of the output's rows.
  int32_t slot;
};

// A pass of a radix sort orders by a digit of eight bits.
enum { kRadix = 256 };

TERCET_STRUCT(RadixPlan) {
  Ordering ordering;
  Divider tiles;  // In a row.
  int64_t tile_count;
  int32_t length;
  int32_t kept;   // The length of the target's rows.
  int64_t shift;  // Of the digit.
};

TERCET_NAMESPACE_END
