// Passes over a list of indices, with an item for each.
#include "backend/opencl/kernel.h"
#include "backend/portable/index.h"

KERNEL raise_flag(IN(long, indices), long count, long low, long high, OUT(int, flag)) {
  SEEK(indices), SEEK(flag);
  FOR_EACH_ITEM(at, count) {
    if (indices[at] < low || indices[at] > high) atomic_or(flag, 1);
  }
}

KERNEL find_latest(IN(long, indices), long count, OUT(int, latest), long extent, OUT(long, kept),
                   int stage) {
  SEEK(indices), SEEK(latest), SEEK(kept);
  FOR_EACH_ITEM(at, count) {
    const long place = from_start(indices[at], extent);
    if (stage == kClearLatest) atomic_xchg(&latest[place], 0);
    if (stage == kRaiseLatest) atomic_max(&latest[place], (int)at);
    if (stage == kKeepLatest) kept[at] = latest[place] == at ? place : extent;
  }
}
