/* Sampling images at given coordinates. */
#ifndef TERCET_C_SAMPLE_H
#define TERCET_C_SAMPLE_H

#include "tercet/c/array.h"

TERCET_BEGIN_DECLARATIONS

typedef int32_t tercet_interpolation;
enum {
  TERCET_INTERPOLATION_BILINEAR = 0,
  TERCET_INTERPOLATION_NEAREST = 1,
  TERCET_INTERPOLATION_BICUBIC = 2
};

typedef int32_t tercet_padding_mode;
enum { TERCET_PADDING_ZEROS = 0, TERCET_PADDING_BORDER = 1, TERCET_PADDING_REFLECTION = 2 };

typedef struct tercet_grid_sample_options {
  size_t struct_size;
  tercet_interpolation mode;        /* bilinear */
  tercet_padding_mode padding_mode; /* zeros */
  tercet_flag align_corners;        /* false; true puts -1 and 1 on the corner pixels' centres */
  int32_t reserved;                 /* 0 */
} tercet_grid_sample_options;

typedef struct tercet_affine_grid_options {
  size_t struct_size;
  tercet_flag align_corners; /* false */
  int32_t reserved;          /* 0 */
} tercet_affine_grid_options;

typedef struct tercet_warp_perspective_options {
  size_t struct_size;
  tercet_interpolation mode;        /* bilinear */
  tercet_padding_mode padding_mode; /* zeros */
} tercet_warp_perspective_options;

TERCET_API tercet_status tercet_grid_sample_options_init(tercet_grid_sample_options* options,
                                                         size_t size);
TERCET_API tercet_status tercet_affine_grid_options_init(tercet_affine_grid_options* options,
                                                         size_t size);
TERCET_API tercet_status
tercet_warp_perspective_options_init(tercet_warp_perspective_options* options, size_t size);

/* x is [N, C, H, W], of a float dtype or uint8. grid is [N, h, w, 2], (x, y) in -1..1, in float32
 * or x's float dtype. The result is [N, C, h, w]. */
TERCET_API tercet_status tercet_grid_sample(const tercet_array* x, const tercet_array* grid,
                                            const tercet_grid_sample_options* options,
                                            tercet_array** result);

/* grad has the shape and float dtype of grid_sample's result. Every run gives the same bits. A
 * gradient whose output pointer is NULL is not computed. */
TERCET_API tercet_status tercet_grid_sample_backward(
    const tercet_array* grad, const tercet_array* x, const tercet_array* grid,
    const tercet_grid_sample_options* options, tercet_array** grad_x, tercet_array** grad_grid);

/* theta is [N, 2, 3], and size is (H, W) or (N, C, H, W). The result is [N, H, W, 2], in theta's
 * float dtype. */
TERCET_API tercet_status tercet_affine_grid(const tercet_array* theta, const int64_t* size,
                                            int32_t size_length,
                                            const tercet_affine_grid_options* options,
                                            tercet_array** result);

/* From the gradient of that result to theta's. */
TERCET_API tercet_status tercet_affine_grid_backward(const tercet_array* grad,
                                                     const tercet_affine_grid_options* options,
                                                     tercet_array** result);

/* grid_sample at the points of affine_grid, which are not stored. theta is float32 or of x's float
 * dtype. */
TERCET_API tercet_status tercet_spatial_transformer(const tercet_array* x,
                                                    const tercet_array* theta, const int64_t* size,
                                                    int32_t size_length,
                                                    const tercet_grid_sample_options* options,
                                                    tercet_array** result);

/* As grid_sample_backward. */
TERCET_API tercet_status tercet_spatial_transformer_backward(
    const tercet_array* grad, const tercet_array* x, const tercet_array* theta,
    const tercet_grid_sample_options* options, tercet_array** grad_x, tercet_array** grad_theta);

/* x is [H, W], [C, H, W] or [N, C, H, W], and the result has planes of `size`. The homography is
 * [3, 3] or [N, 3, 3], float32 or float64. It maps input pixels to output pixels, whose centres lie
 * on integers. A singular one gives NaN, which is 0 in uint8. */
TERCET_API tercet_status tercet_warp_perspective(const tercet_array* x,
                                                 const tercet_array* homography, tercet_size2 size,
                                                 const tercet_warp_perspective_options* options,
                                                 tercet_array** result);

TERCET_END_DECLARATIONS

#endif
