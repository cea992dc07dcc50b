/* Pooling over regions of interest. */
#ifndef TERCET_C_ROI_H
#define TERCET_C_ROI_H

#include "tercet/c/array.h"

TERCET_BEGIN_DECLARATIONS

typedef struct tercet_roi_pool_options {
  size_t struct_size;
  double spatial_scale; /* 1; takes box coordinates to pixels of x */
} tercet_roi_pool_options;

TERCET_API tercet_status tercet_roi_pool_options_init(tercet_roi_pool_options* options,
                                                      size_t size);

/* x is [N, C, H, W]. rois is [K, 5] (image index, x1, y1, x2, y2), in float32 or x's float dtype.
 * Both results are [K, C, height, width]; argmax is int32, h * W + w. An empty bin gives 0 and -1,
 * as does every bin of a row that names no image or holds a non-finite number. */
TERCET_API tercet_status tercet_roi_pool(const tercet_array* x, const tercet_array* rois,
                                         tercet_size2 output_size,
                                         const tercet_roi_pool_options* options,
                                         tercet_array** values, tercet_array** argmax);

TERCET_END_DECLARATIONS

#endif
