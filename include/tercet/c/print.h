/* Arrays as text for people, in the manner of NumPy. */
#ifndef TERCET_C_PRINT_H
#define TERCET_C_PRINT_H

#include "tercet/c/array.h"

TERCET_BEGIN_DECLARATIONS

typedef struct tercet_to_string_options {
  size_t struct_size;
  int64_t precision;  /* 8: the most digits after the point */
  int64_t threshold;  /* 1000: an array of more elements is summarised */
  int64_t edge_items; /* 3: how many positions a summary shows at each end of an axis */
  int64_t line_width; /* 75 */
} tercet_to_string_options;

TERCET_API tercet_status tercet_to_string_options_init(tercet_to_string_options* options,
                                                       size_t size);

/* Waits for the array, and downloads only the elements that are shown. The text is ASCII, has no
 * final newline, and does not depend on the locale. Give it to tercet_string_free. */
TERCET_API tercet_status tercet_to_string(const tercet_array* x,
                                          const tercet_to_string_options* options, char** result);

/* Accepts NULL. */
TERCET_API void tercet_string_free(char* string);

TERCET_END_DECLARATIONS

#endif
