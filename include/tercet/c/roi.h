/* Pooling and sampling over regions of interest. */
#ifndef TERCET_C_ROI_H
#define TERCET_C_ROI_H

#include "tercet/c/array.h"

TERCET_BEGIN_DECLARATIONS

typedef struct tercet_roi_pool_options {
  size_t struct_size;
  double spatial_scale; /* 1; takes box coordinates to pixels of x */
} tercet_roi_pool_options;

typedef struct tercet_roi_align_options {
  size_t struct_size;
  double spatial_scale;   /* 1; takes box coordinates to pixels of x */
  int64_t sampling_ratio; /* -1; samples on a bin's side; below 1, its length rounded up */
  tercet_flag aligned;    /* false; true: pixel centres are on halves, boxes may be under 1 wide */
  int32_t reserved;       /* 0 */
} tercet_roi_align_options;

TERCET_API tercet_status tercet_roi_pool_options_init(tercet_roi_pool_options* options,
                                                      size_t size);
TERCET_API tercet_status tercet_roi_align_options_init(tercet_roi_align_options* options,
                                                       size_t size);

/* x is [N, C, H, W]. rois is [K, 5] (image index, x1, y1, x2, y2), in float32 or x's float dtype.
 * Both results are [K, C, height, width]; argmax is int32, h * W + w. An empty bin gives 0 and -1,
 * as does every bin of a row that names no image or holds a non-finite number. */
TERCET_API tercet_status tercet_roi_pool(const tercet_array* x, const tercet_array* rois,
                                         tercet_size2 output_size,
                                         const tercet_roi_pool_options* options,
                                         tercet_array** values, tercet_array** argmax);

/* The gradient of x, whose shape is input_shape. grad has a float dtype and the shape of argmax. An
 * argmax that is outside its own bin passes no gradient. Every run gives the same bits. */
TERCET_API tercet_status tercet_roi_pool_backward(const tercet_array* grad,
                                                  const tercet_array* rois,
                                                  const tercet_array* argmax,
                                                  const int64_t* input_shape, int32_t ndim,
                                                  const tercet_roi_pool_options* options,
                                                  tercet_array** result);

/* The mean of bilinear samples in each bin. x has a float dtype or uint8, and the shapes and rois
 * are as for tercet_roi_pool. */
TERCET_API tercet_status tercet_roi_align(const tercet_array* x, const tercet_array* rois,
                                          tercet_size2 output_size,
                                          const tercet_roi_align_options* options,
                                          tercet_array** result);

/* The gradient of x, whose shape is input_shape. grad is [K, C, height, width], of a float dtype.
 * Every run gives the same bits. */
TERCET_API tercet_status tercet_roi_align_backward(const tercet_array* grad,
                                                   const tercet_array* rois,
                                                   const int64_t* input_shape, int32_t ndim,
                                                   const tercet_roi_align_options* options,
                                                   tercet_array** result);

TERCET_END_DECLARATIONS

#endif
