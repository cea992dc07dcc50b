// Running sums of integers. Chunks are totalled, the host accumulates the totals in the same way,
// and then each chunk runs on from the total before it.
#include "backend/opencl/kernel.h"

enum { kChunk = GROUP * VALUES_PER_ITEM };

// The sum of the values of this item and of those before it.
TERCET_FUNCTION int accumulate_group(int value, local int* sums) {
  const int item = get_local_id(0);
  for (int distance = 1; distance < GROUP; distance *= 2) {
    sums[item] = value;
    SYNC();
    if (item >= distance) value += sums[item - distance];
    SYNC();
  }
  return value;
}

KERNEL total_chunks(IN(int, values), OUT(int, totals), long whole_chunks) {
  SEEK(values), SEEK(totals);
  local int sums[GROUP];
  FOR_EACH_GROUP(chunk, whole_chunks) {
    int sum = 0;
#pragma unroll
    for (int i = 0; i < VALUES_PER_ITEM; ++i)
      sum += values[chunk * kChunk + i * GROUP + get_local_id(0)];
    sum = accumulate_group(sum, sums);
    if (get_local_id(0) == GROUP - 1) totals[chunk] = sum;
  }
}

// A gap after each item's run keeps the runs in different banks.
TERCET_FUNCTION int staged_at(int position) { return position + position / VALUES_PER_ITEM; }

KERNEL accumulate_chunks(OUT(int, values), IN(int, totals), long count) {
  SEEK(values);
  local int sums[GROUP];
  local int staged[kChunk + GROUP];
  const int item = get_local_id(0);
  local int* run = staged + staged_at(item * VALUES_PER_ITEM);
  FOR_EACH_GROUP(chunk, (count - 1) / kChunk + 1) {
    const long first = chunk * kChunk + item;
#pragma unroll
    for (int i = 0; i < VALUES_PER_ITEM; ++i) {
      staged[staged_at(i * GROUP + item)] =
          first + i * GROUP < count ? values[first + i * GROUP] : 0;
    }
    SYNC();
    int own = 0;
    for (int i = 0; i < VALUES_PER_ITEM; ++i) own += run[i];
    int sum =
        accumulate_group(own, sums) - own + (chunk > 0 ? totals[totals_offset + chunk - 1] : 0);
    for (int i = 0; i < VALUES_PER_ITEM; ++i) run[i] = sum += run[i];
    SYNC();
#pragma unroll
    for (int i = 0; i < VALUES_PER_ITEM; ++i) {
      if (first + i * GROUP < count)
        values[first + i * GROUP] = staged[staged_at(i * GROUP + item)];
    }
    SYNC();
  }
}
