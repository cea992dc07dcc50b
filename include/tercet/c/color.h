/* Conversions between colour spaces. */
#ifndef TERCET_C_COLOR_H
#define TERCET_C_COLOR_H

#include "tercet/c/array.h"

TERCET_BEGIN_DECLARATIONS

/* No options yet: this is the room for them. */
typedef struct tercet_rgb_to_gray_options {
  size_t struct_size;
} tercet_rgb_to_gray_options;

TERCET_API tercet_status tercet_rgb_to_gray_options_init(tercet_rgb_to_gray_options* options,
                                                         size_t size);

/* Takes [..., C, H, W] to [..., 1, H, W] of the same dtype: 0.299 R + 0.587 G + 0.114 B, which for
 * integers is exact and rounds halves up. C is 3 or 4, or else 1 or 2 for an image that is gray
 * already; alpha is dropped. */
TERCET_API tercet_status tercet_rgb_to_gray(const tercet_array* image,
                                            const tercet_rgb_to_gray_options* options,
                                            tercet_array** result);

TERCET_END_DECLARATIONS

#endif
