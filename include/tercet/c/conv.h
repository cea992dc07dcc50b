/* Convolution as in neural networks: the kernel is not flipped, and padding reads as zero. */
#ifndef TERCET_C_CONV_H
#define TERCET_C_CONV_H

#include "tercet/c/array.h"

TERCET_BEGIN_DECLARATIONS

typedef struct tercet_conv2d_options {
  size_t struct_size;
  const tercet_array* bias; /* NULL; or [O] */
  tercet_size2 stride;      /* 1 */
  tercet_padding padding;   /* 0 */
  tercet_size2 dilation;    /* 1 */
  int64_t groups;           /* 1; it divides C and O, and each group of filters sees its channels */
} tercet_conv2d_options;

TERCET_API tercet_status tercet_conv2d_options_init(tercet_conv2d_options* options, size_t size);

/* [N, C, H, W] or [C, H, W], with a weight of [O, C / groups, kh, kw], to [N, O, h, w] or
 * [O, h, w]. All arrays have one float dtype. */
TERCET_API tercet_status tercet_conv2d(const tercet_array* x, const tercet_array* weight,
                                       const tercet_conv2d_options* options, tercet_array** result);

TERCET_END_DECLARATIONS

#endif
