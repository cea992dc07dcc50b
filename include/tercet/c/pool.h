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

TERCET_API tercet_status tercet_max_pool_options_init(tercet_max_pool_options* options,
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

TERCET_END_DECLARATIONS

#endif
