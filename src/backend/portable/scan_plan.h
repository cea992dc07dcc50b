// How a GPU divides the long runs that it sums in one pass.
#pragma once

#include "backend/portable/divider.h"

TERCET_NAMESPACE_BEGIN

// The elements that an item takes, in at most 32 KiB of local memory for the largest group. An odd
// number keeps the items in different banks.
#define TERCET_CHAINED_PER_ITEM(size) ((size) == 4 ? 29 : 13)

TERCET_STRUCT(ScanChainPlan) {
  Divider tiles;   // In a run.
  int64_t marks;   // The totals that the tiles of a run may post.
  int64_t length;  // Of a run of x.
  int64_t lead;    // 1 if the results start with a 0.
};

TERCET_NAMESPACE_END
