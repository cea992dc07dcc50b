// Unpooling first lets each value claim its pixel with an integer maximum, so that the last wins in
// any order, and then gathers. Of a run of equal indices only the last makes a claim.
#include "backend/opencl/kernel.h"
#include "backend/portable/divider.h"

// An owner is one more than the place of a value in its plane.
KERNEL claim_pixels(IN(INDEX, indices), OUT(int, owners), Divider by_values, long pixels,
                    long items) {
  SEEK(indices), SEEK(owners);
  FOR_EACH_ITEM(at, items) {
    const Division place = divide(at, by_values);
    const INDEX index = indices[at];
    const bool is_last = place.remainder + 1 == by_values.divisor || indices[at + 1] != index;
    if (is_last && index >= 0 && index < pixels) {
      atomic_max(owners + place.quotient * pixels + index, (int)place.remainder + 1);
    }
  }
}

KERNEL fetch_values(IN(Word, values), IN(int, owners), OUT(Word, images), Divider by_pixels,
                    long count, long items) {
  SEEK(values), SEEK(owners), SEEK(images);
  FOR_EACH_ITEM(at, items) {
    const int owner = owners[at];
    images[at] = owner > 0 ? values[divide(at, by_pixels).quotient * count + owner - 1] : (Word)0;
  }
}
