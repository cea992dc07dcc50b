/* Non-maximum suppression. */
#ifndef TERCET_C_NMS_H
#define TERCET_C_NMS_H

#include "tercet/c/array.h"

TERCET_BEGIN_DECLARATIONS

typedef struct tercet_nms_options {
  size_t struct_size;
  const tercet_array* classes; /* NULL; or [K] integers, and a box suppresses only its own class */
  int64_t max_output;          /* TERCET_NONE; or the most boxes to keep */
} tercet_nms_options;

TERCET_API tercet_status tercet_nms_options_init(tercet_nms_options* options, size_t size);

/* boxes is [K, 4] (x1, y1, x2, y2) of a float dtype, and scores is [K]. Going down the scores, a
 * box is kept unless its intersection over union with one already kept is above iou_threshold,
 * which is from 0 to 1. The lower index wins a tie, and NaN is the greatest score. A box that is
 * empty, inverted or not finite overlaps nothing. The result is the int64 indices of those kept,
 * best first. The call waits for the device. */
TERCET_API tercet_status tercet_nms(const tercet_array* boxes, const tercet_array* scores,
                                    double iou_threshold, const tercet_nms_options* options,
                                    tercet_array** result);

TERCET_END_DECLARATIONS

#endif
