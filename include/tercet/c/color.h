/* Conversions between colour spaces. */
#ifndef TERCET_C_COLOR_H
#define TERCET_C_COLOR_H

#include "tercet/c/array.h"

TERCET_BEGIN_DECLARATIONS

/* Takes [..., C, H, W] to [..., 1, H, W] of the same dtype: 0.299 R + 0.587 G + 0.114 B, which for
 * integers is exact and rounds halves up. C is 3 or 4, or else 1 or 2 for an image that is gray
 * already; alpha is dropped. */
TERCET_API tercet_status tercet_rgb_to_gray(const tercet_array* image, tercet_array** result);

TERCET_END_DECLARATIONS

#endif
