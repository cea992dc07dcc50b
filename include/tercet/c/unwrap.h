/* Sliding windows copied out as patches (im2col), and added back (col2im). */
#ifndef TERCET_C_UNWRAP_H
#define TERCET_C_UNWRAP_H

#include "tercet/c/array.h"

TERCET_BEGIN_DECLARATIONS

typedef struct tercet_window_options {
  size_t struct_size;
  tercet_size2 stride;    /* 1 */
  tercet_padding padding; /* 0 */
  tercet_size2 dilation;  /* 1 */
  tercet_flag ceil_mode;  /* false; true keeps a last window that hangs over the edge */
  int32_t reserved;       /* 0 */
} tercet_window_options;

TERCET_API tercet_status tercet_window_options_init(tercet_window_options* options, size_t size);

/* [..., H, W] to [..., L, kh * kw]: a contiguous row for each of the L windows. Takes any dtype.
 * Padding reads as zero. */
TERCET_API tercet_status tercet_unwrap(const tercet_array* x, tercet_size2 window,
                                       const tercet_window_options* options, tercet_array** result);

/* [..., C, H, W] to [..., C * kh * kw, L]: a column for each window, as in PyTorch. */
TERCET_API tercet_status tercet_unfold(const tercet_array* x, tercet_size2 kernel_size,
                                       const tercet_window_options* options, tercet_array** result);

/* The adjoints of those two, for images of output_size: overlaps add, and padding is dropped. They
 * take any dtype but bool. Integers wrap; float16 and bfloat16 are summed in float32. */
TERCET_API tercet_status tercet_wrap(const tercet_array* patches, tercet_size2 output_size,
                                     tercet_size2 window, const tercet_window_options* options,
                                     tercet_array** result);
TERCET_API tercet_status tercet_fold(const tercet_array* columns, tercet_size2 output_size,
                                     tercet_size2 kernel_size, const tercet_window_options* options,
                                     tercet_array** result);

TERCET_END_DECLARATIONS

#endif
