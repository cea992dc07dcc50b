/* Changing the size of [..., H, W] images, by interpolation or by averaging.
 *
 * x has a float dtype or uint8 (rounded, saturated). A backward pass takes the float gradient of
 * the result and the whole shape of x, and gives the same bits on every run. */
#ifndef TERCET_C_RESIZE_H
#define TERCET_C_RESIZE_H

#include "tercet/c/array.h"
#include "tercet/c/sample.h"

TERCET_BEGIN_DECLARATIONS

/* Nearest takes neither flag. */
typedef struct tercet_resize_options {
  size_t struct_size;
  tercet_interpolation mode; /* bilinear */
  tercet_flag align_corners; /* false; true maps the corner pixels' centres to each other */
  tercet_flag antialias;     /* false; true widens the filter by the ratio when shrinking */
  int32_t reserved;          /* 0 */
} tercet_resize_options;

/* No options yet: this is the room for them. */
typedef struct tercet_adaptive_avg_pool_options {
  size_t struct_size;
} tercet_adaptive_avg_pool_options;

TERCET_API tercet_status tercet_resize_options_init(tercet_resize_options* options, size_t size);
TERCET_API tercet_status
tercet_adaptive_avg_pool_options_init(tercet_adaptive_avg_pool_options* options, size_t size);

/* As PyTorch's interpolate, where nearest is its nearest-exact. */
TERCET_API tercet_status tercet_resize(const tercet_array* x, tercet_size2 size,
                                       const tercet_resize_options* options, tercet_array** result);
TERCET_API tercet_status tercet_resize_backward(const tercet_array* grad,
                                                const int64_t* input_shape, int32_t ndim,
                                                const tercet_resize_options* options,
                                                tercet_array** result);

/* Output row i is the mean of rows floor(i * H / h) up to ceil((i + 1) * H / h); columns alike. */
TERCET_API tercet_status tercet_adaptive_avg_pool2d(const tercet_array* x, tercet_size2 output_size,
                                                    const tercet_adaptive_avg_pool_options* options,
                                                    tercet_array** result);
TERCET_API tercet_status tercet_adaptive_avg_pool2d_backward(
    const tercet_array* grad, const int64_t* input_shape, int32_t ndim,
    const tercet_adaptive_avg_pool_options* options, tercet_array** result);

TERCET_END_DECLARATIONS

#endif
