// A list of records that items append to in any order, as ListView describes it.
#pragma once

#include "backend/opencl/kernel.h"

// Offsets count 32-bit words, whatever the record.
#define RECORDS(name) global uint *name, long name##_offset
#define LIST(name) \
  RECORDS(name), global uint *name##_count, long name##_count_offset, uint name##_capacity

#define RECORDS_OF(Record, name) ((global Record*)(name + name##_offset))
#define STORED(name) min(name##_count[name##_count_offset], name##_capacity)

#define APPEND(Record, name, record)                                     \
  do {                                                                   \
    const uint slot = atomic_add(name##_count + name##_count_offset, 1); \
    if (slot < name##_capacity) RECORDS_OF(Record, name)[slot] = record; \
  } while (0)
