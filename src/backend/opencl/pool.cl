// Maxima, or means if AVERAGES. pool_group.h says how these kernels work.
#include "backend/opencl/element.h"
#include "backend/portable/pool_group.h"

// An index has 4 or 8 bytes, or 0 if none is wanted.
TERCET_FUNCTION Outputs outputs_of(global T* values, global void* indices, long indices_offset,
                                   int index_size) {
  const Outputs outputs = {values, index_size == 4 ? (global int*)indices + indices_offset : 0,
                           index_size == 8 ? (global long*)indices + indices_offset : 0};
  return outputs;
}

KERNEL pool_strips(IN(T, images), OUT(T, values), OUT(void, indices), int index_size,
                   PoolPlan plan) {
  SEEK(images), SEEK(values);
  const Outputs outputs = outputs_of(values, indices, indices_offset, index_size);
  FOR_EACH_ITEM(item, plan.strips.threads) { pool_strip(images, outputs, plan, item, FORM); }
}

KERNEL pool_teams(IN(T, images), OUT(T, values), OUT(void, indices), int index_size,
                  OUT(long, parts), PoolPlan plan, int is_merging, long groups) {
  SEEK(images), SEEK(values), SEEK(parts);
  local Summary shared[GROUP];
  const Outputs outputs = outputs_of(values, indices, indices_offset, index_size);
  FOR_EACH_GROUP(group, groups) {
    pool_in_teams(images, outputs, (global Summary*)parts, plan, is_merging, group, get_local_id(0),
                  shared);
  }
}
