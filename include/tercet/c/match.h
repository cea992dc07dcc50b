/* Exact nearest-neighbour matching of descriptors. */
#ifndef TERCET_C_MATCH_H
#define TERCET_C_MATCH_H

#include "tercet/c/array.h"

TERCET_BEGIN_DECLARATIONS

typedef struct tercet_match_options {
  size_t struct_size;
  double ratio;            /* 0.8; above 0 and at most 1; read only if has_ratio */
  tercet_flag has_ratio;   /* true: the nearest must be nearer than ratio times the next */
  tercet_flag cross_check; /* false; true: each of a pair must be the other's nearest */
} tercet_match_options;

TERCET_API tercet_status tercet_match_options_init(tercet_match_options* options, size_t size);

/* Pairs each row of descriptors_a, [A, D], with the nearest row of descriptors_b, [B, D], or with
 * the first of several. Both are uint8, or both float32. pairs is [M, 2] int64, ordered by its
 * first column, and distance is [M] float32 and Euclidean. It waits for the device. */
TERCET_API tercet_status tercet_match(const tercet_array* descriptors_a,
                                      const tercet_array* descriptors_b,
                                      const tercet_match_options* options, tercet_array** pairs,
                                      tercet_array** distance);

TERCET_END_DECLARATIONS

#endif
