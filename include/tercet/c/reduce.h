/* Reductions. Each takes every dtype unless it says otherwise, and gives the same bits on every
 * run. With keepdims, the reduced axes stay in the result with an extent of 1. */
#ifndef TERCET_C_REDUCE_H
#define TERCET_C_REDUCE_H

#include "tercet/c/array.h"

TERCET_BEGIN_DECLARATIONS

typedef struct tercet_reduce_options {
  size_t struct_size;
  tercet_axes axis;     /* not given, which means all */
  tercet_flag keepdims; /* false */
  int32_t reserved;     /* 0 */
} tercet_reduce_options;

typedef struct tercet_sum_options {
  size_t struct_size;
  tercet_axes axis;     /* not given, which means all */
  tercet_dtype dtype;   /* TERCET_AUTO_DTYPE */
  tercet_flag keepdims; /* false */
} tercet_sum_options;

typedef struct tercet_var_options {
  size_t struct_size;
  tercet_axes axis;     /* not given, which means all */
  double correction;    /* 0; the divisor is the number of elements less this */
  tercet_flag keepdims; /* false */
  int32_t reserved;     /* 0 */
} tercet_var_options;

typedef struct tercet_argmax_options {
  size_t struct_size;
  int64_t axis;         /* TERCET_NONE, which means the array flattened in row-major order */
  tercet_flag keepdims; /* false */
  int32_t reserved;     /* 0 */
} tercet_argmax_options;

TERCET_API tercet_status tercet_reduce_options_init(tercet_reduce_options* options, size_t size);
TERCET_API tercet_status tercet_sum_options_init(tercet_sum_options* options, size_t size);
TERCET_API tercet_status tercet_var_options_init(tercet_var_options* options, size_t size);
TERCET_API tercet_status tercet_argmax_options_init(tercet_argmax_options* options, size_t size);

/* The elements are converted to the dtype, which is not bool, as by tercet_astype. By default
 * floats keep theirs, unsigned integers give uint64, and bool and signed integers int64. Integers
 * wrap. No elements give 0 and 1. */
TERCET_API tercet_status tercet_sum(const tercet_array* x, const tercet_sum_options* options,
                                    tercet_array** result);
TERCET_API tercet_status tercet_prod(const tercet_array* x, const tercet_sum_options* options,
                                     tercet_array** result);

/* Bool and integers of up to 16 bits give float32, and wider integers float64. The variance of
 * complex numbers is real. A divisor that is not positive gives NaN. */
TERCET_API tercet_status tercet_mean(const tercet_array* x, const tercet_reduce_options* options,
                                     tercet_array** result);
TERCET_API tercet_status tercet_var(const tercet_array* x, const tercet_var_options* options,
                                    tercet_array** result);
TERCET_API tercet_status tercet_std(const tercet_array* x, const tercet_var_options* options,
                                    tercet_array** result);

/* x is not complex, and no reduced axis is empty. Any NaN gives NaN, and -0 is less than 0. */
TERCET_API tercet_status tercet_min(const tercet_array* x, const tercet_reduce_options* options,
                                    tercet_array** result);
TERCET_API tercet_status tercet_max(const tercet_array* x, const tercet_reduce_options* options,
                                    tercet_array** result);

/* For the same x, the int64 position of the first NaN, or else of the first extreme. Here -0 equals
 * 0. */
TERCET_API tercet_status tercet_argmin(const tercet_array* x, const tercet_argmax_options* options,
                                       tercet_array** result);
TERCET_API tercet_status tercet_argmax(const tercet_array* x, const tercet_argmax_options* options,
                                       tercet_array** result);

/* NaN is not zero. The results are bool, bool and int64. */
TERCET_API tercet_status tercet_any(const tercet_array* x, const tercet_reduce_options* options,
                                    tercet_array** result);
TERCET_API tercet_status tercet_all(const tercet_array* x, const tercet_reduce_options* options,
                                    tercet_array** result);
TERCET_API tercet_status tercet_count_nonzero(const tercet_array* x,
                                              const tercet_reduce_options* options,
                                              tercet_array** result);

TERCET_END_DECLARATIONS

#endif
