/* Running sums and products, and the places of an array's nonzero elements. */
#ifndef TERCET_C_SCAN_H
#define TERCET_C_SCAN_H

#include "tercet/c/array.h"

TERCET_BEGIN_DECLARATIONS

typedef struct tercet_cumulative_options {
  size_t struct_size;
  int64_t axis;                /* TERCET_NONE, which needs an x of at most one dimension */
  tercet_dtype dtype;          /* TERCET_AUTO_DTYPE, as for tercet_sum */
  tercet_flag include_initial; /* false; true puts 0, or 1 for a product, before each run */
} tercet_cumulative_options;

TERCET_API tercet_status tercet_cumulative_options_init(tercet_cumulative_options* options,
                                                        size_t size);

/* Both take every dtype. A 0-d array counts as one of shape 1. */
TERCET_API tercet_status tercet_cumulative_sum(const tercet_array* x,
                                               const tercet_cumulative_options* options,
                                               tercet_array** result);
TERCET_API tercet_status tercet_cumulative_prod(const tercet_array* x,
                                                const tercet_cumulative_options* options,
                                                tercet_array** result);

/* x has at least one dimension, and `coordinates` has room for a handle for each. They receive the
 * int64 coordinates of the nonzero elements, in row-major order. Waits for the device. */
TERCET_API tercet_status tercet_nonzero(const tercet_array* x, tercet_array** coordinates);

TERCET_END_DECLARATIONS

#endif
