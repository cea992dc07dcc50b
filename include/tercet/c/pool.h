/* Pooling of [..., H, W] images. */
#ifndef TERCET_C_POOL_H
#define TERCET_C_POOL_H

#include "tercet/c/array.h"

TERCET_BEGIN_DECLARATIONS

typedef struct tercet_max_pool_options {
  size_t struct_size;
  tercet_size2 stride;      /* TERCET_NONE, which means the kernel's size */
  tercet_padding padding;   /* 0 */
  tercet_size2 dilation;    /* 1 */
  tercet_flag ceil_mode;    /* false */
  tercet_dtype index_dtype; /* TERCET_INT64; or TERCET_INT32 */
} tercet_max_pool_options;

typedef struct tercet_avg_pool_options {
  size_t struct_size;
  tercet_size2 stride;           /* TERCET_NONE, which means the kernel's size */
  tercet_padding padding;        /* 0 */
  tercet_size2 dilation;         /* 1 */
  tercet_flag ceil_mode;         /* false */
  tercet_flag count_include_pad; /* true; the overhang of ceil_mode never counts */
} tercet_avg_pool_options;

typedef struct tercet_adaptive_max_pool_options {
  size_t struct_size;
  tercet_dtype index_dtype; /* TERCET_INT64; or TERCET_INT32 */
  int32_t reserved;         /* 0 */
} tercet_adaptive_max_pool_options;

/* No options yet: this is the room for them. */
typedef struct tercet_max_unpool_options {
  size_t struct_size;
} tercet_max_unpool_options;

TERCET_API tercet_status tercet_max_pool_options_init(tercet_max_pool_options* options,
                                                      size_t size);
TERCET_API tercet_status tercet_avg_pool_options_init(tercet_avg_pool_options* options,
                                                      size_t size);
TERCET_API tercet_status
tercet_adaptive_max_pool_options_init(tercet_adaptive_max_pool_options* options, size_t size);
TERCET_API tercet_status tercet_max_unpool_options_init(tercet_max_unpool_options* options,
                                                        size_t size);

/* Takes every integer and real dtype. The first maximum wins, NaN is the greatest value, and
 * padding never wins. */
TERCET_API tercet_status tercet_max_pool2d(const tercet_array* x, tercet_size2 kernel_size,
                                           const tercet_max_pool_options* options,
                                           tercet_array** result);

/* An index is h * W + w within the maximum's own plane. */
TERCET_API tercet_status tercet_max_pool2d_with_argmax(const tercet_array* x,
                                                       tercet_size2 kernel_size,
                                                       const tercet_max_pool_options* options,
                                                       tercet_array** values,
                                                       tercet_array** indices);

/* The gradient of x, which has input_shape. grad has a float dtype, and the indices either index
 * dtype. An index that is no pixel of its own window passes no gradient. */
TERCET_API tercet_status tercet_max_pool2d_backward(
    const tercet_array* grad, const tercet_array* indices, const int64_t* input_shape, int32_t ndim,
    tercet_size2 kernel_size, const tercet_max_pool_options* options, tercet_array** result);

/* Planes of zeros, with each value at its index. Takes any dtype. Of equal indices the last wins,
 * and one outside the plane is skipped. */
TERCET_API tercet_status tercet_max_unpool2d(const tercet_array* values,
                                             const tercet_array* indices, tercet_size2 output_size,
                                             const tercet_max_unpool_options* options,
                                             tercet_array** result);

/* x has a float dtype or uint8, and grad a float dtype. */
TERCET_API tercet_status tercet_avg_pool2d(const tercet_array* x, tercet_size2 kernel_size,
                                           const tercet_avg_pool_options* options,
                                           tercet_array** result);
TERCET_API tercet_status tercet_avg_pool2d_backward(const tercet_array* grad,
                                                    const int64_t* input_shape, int32_t ndim,
                                                    tercet_size2 kernel_size,
                                                    const tercet_avg_pool_options* options,
                                                    tercet_array** result);

/* Max pooling in which output row i has rows floor(i * H / h) up to ceil((i + 1) * H / h) for its
 * window; columns alike. */
TERCET_API tercet_status tercet_adaptive_max_pool2d(const tercet_array* x, tercet_size2 output_size,
                                                    const tercet_adaptive_max_pool_options* options,
                                                    tercet_array** result);
TERCET_API tercet_status tercet_adaptive_max_pool2d_with_argmax(
    const tercet_array* x, tercet_size2 output_size,
    const tercet_adaptive_max_pool_options* options, tercet_array** values, tercet_array** indices);
TERCET_API tercet_status tercet_adaptive_max_pool2d_backward(
    const tercet_array* grad, const tercet_array* indices, const int64_t* input_shape, int32_t ndim,
    const tercet_adaptive_max_pool_options* options, tercet_array** result);

TERCET_END_DECLARATIONS

#endif
