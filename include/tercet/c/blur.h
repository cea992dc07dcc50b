/* Smoothing of [..., H, W] images. */
#ifndef TERCET_C_BLUR_H
#define TERCET_C_BLUR_H

#include "tercet/c/array.h"

TERCET_BEGIN_DECLARATIONS

/* No options yet: this is the room for them. */
typedef struct tercet_gaussian_blur_options {
  size_t struct_size;
} tercet_gaussian_blur_options;

TERCET_API tercet_status tercet_gaussian_blur_options_init(tercet_gaussian_blur_options* options,
                                                           size_t size);

/* Takes a float dtype or uint8 (rounded). The kernel reaches about 4 sigma each way, as OpenCV's
 * does for floats, and borders mirror about the edge pixel. sigma runs from 0 (no blur) to 4096. */
TERCET_API tercet_status tercet_gaussian_blur(const tercet_array* x, double sigma,
                                              const tercet_gaussian_blur_options* options,
                                              tercet_array** result);

TERCET_END_DECLARATIONS

#endif
