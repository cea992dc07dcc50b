// Maxima, or means if AVERAGES. pool_group.h says how these kernels work.
#include "backend/opencl/element.h"
#include "backend/portable/pool_group.h"

// INDEX_SIZE is 4 or 8 bytes, or 0 to spare the work of tracking where a maximum is.
TERCET_FUNCTION Outputs outputs_of(global T* values, global void* indices, long indices_offset) {
  const Outputs outputs = {values, INDEX_SIZE == 4 ? (global int*)indices + indices_offset : 0,
                           INDEX_SIZE == 8 ? (global long*)indices + indices_offset : 0};
  return outputs;
}

KERNEL pool_strips(IN(T, images), OUT(T, values), OUT(void, indices), PoolPlan plan) {
  SEEK(images), SEEK(values);
  const Outputs outputs = outputs_of(values, indices, indices_offset);
  FOR_EACH_ITEM(item, plan.strips.threads) { pool_strip(images, outputs, plan, item, FORM); }
}

KERNEL pool_teams(IN(T, images), OUT(T, values), OUT(void, indices), OUT(long, parts),
                  PoolPlan plan, int is_merging, long groups) {
  SEEK(images), SEEK(values), SEEK(parts);
  local Summary shared[GROUP];
  const Outputs outputs = outputs_of(values, indices, indices_offset);
  FOR_EACH_GROUP(group, groups) {
    pool_in_teams(images, outputs, (global Summary*)parts, plan, is_merging, group, get_local_id(0),
                  shared);
  }
}
