/* Sums of products. The operands have any numeric dtypes, and the result the one that they promote
 * to. Integers wrap. float16 and bfloat16 are summed in float32 and rounded once. */
#ifndef TERCET_C_MATMUL_H
#define TERCET_C_MATMUL_H

#include "tercet/c/array.h"

TERCET_BEGIN_DECLARATIONS

/* [..., M, K] and [..., K, N] to [..., M, N]; the leading axes broadcast. A 1-D x1 is one row and a
 * 1-D x2 one column, and the result has no axis for it. */
TERCET_API tercet_status tercet_matmul(const tercet_array* x1, const tercet_array* x2,
                                       tercet_array** result);

typedef struct tercet_vecdot_options {
  size_t struct_size;
  int64_t axis; /* -1; it must be negative if the ranks of the operands differ */
} tercet_vecdot_options;

TERCET_API tercet_status tercet_vecdot_options_init(tercet_vecdot_options* options, size_t size);

/* Sums conj(x1) * x2 along an axis that is equally long in both. The other axes broadcast. */
TERCET_API tercet_status tercet_vecdot(const tercet_array* x1, const tercet_array* x2,
                                       const tercet_vecdot_options* options, tercet_array** result);

typedef struct tercet_tensordot_options {
  size_t struct_size;
  int64_t count;                /* 2: pairs this many last axes of x1 with the first of x2 */
  tercet_axes x1_axes, x2_axes; /* not given; given both, they list the pairs instead */
} tercet_tensordot_options;

TERCET_API tercet_status tercet_tensordot_options_init(tercet_tensordot_options* options,
                                                       size_t size);

/* Sums x1 * x2 over pairs of equally long axes. The result has the other axes of x1, and then those
 * of x2. */
TERCET_API tercet_status tercet_tensordot(const tercet_array* x1, const tercet_array* x2,
                                          const tercet_tensordot_options* options,
                                          tercet_array** result);

TERCET_END_DECLARATIONS

#endif
