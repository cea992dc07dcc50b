// What every OpenCL program starts with. The host defines GROUP, a power of two from 32 up.
#pragma once

#include "backend/portable/prelude.h"

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void

// An array comes as a buffer and an offset. SEEK applies the offset.
#define IN(type, name) global const type* restrict name, long name##_offset
#define OUT(type, name) global type* restrict name, long name##_offset
#define SEEK(name) name += name##_offset

// These loop with the stride of the launch, so it may be of any size.
#define FOR_EACH_ITEM(index, count) \
  for (long index = get_global_id(0); index < (count); index += get_global_size(0))
#define FOR_EACH_GROUP(index, count) \
  for (long index = get_group_id(0); index < (count); index += get_num_groups(0))

// Shares 0..count-1 among the items of a group.
#define FOR_EACH_IN_GROUP(index, count) \
  for (int index = get_local_id(0); index < (count); index += GROUP)

#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
