// Passes over a list of indices, with an item for each.
#include "backend/opencl/kernel.h"
#include "backend/portable/index.h"

KERNEL raise_flag(IN(long, indices), long count, long low, long high, OUT(int, flag)) {
  SEEK(indices), SEEK(flag);
  FOR_EACH_ITEM(at, count) {
    if (indices[at] < low || indices[at] > high) atomic_or(flag, 1);
  }
}

KERNEL note_uses(IN(long, indices), long count, long extent, OUT(int, latest), long slots) {
  SEEK(indices), SEEK(latest);
  FOR_EACH_ITEM(at, count) {
    const long place = from_start(indices[at], extent);
    const int use = at + 1;
    for (long slot = first_slot(place, extent, slots);; slot = next_slot(slot, slots)) {
      const int holder = atomic_cmpxchg(&latest[slot], 0, use);
      if (holder != 0 && from_start(indices[holder - 1], extent) != place) continue;
      if (holder != 0) atomic_max(&latest[slot], use);
      break;
    }
  }
}

KERNEL keep_latest(IN(long, indices), long count, long extent, IN(int, latest), long slots,
                   OUT(long, kept)) {
  SEEK(indices), SEEK(latest), SEEK(kept);
  FOR_EACH_ITEM(at, count) kept[at] = place_if_latest(latest, slots, indices, at, extent);
}
