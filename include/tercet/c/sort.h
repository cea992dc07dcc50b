/* Sorting, selecting and searching, for every dtype but the complex ones. NaN is the greatest
 * value, and -0 equals +0. Indices are int64. */
#ifndef TERCET_C_SORT_H
#define TERCET_C_SORT_H

#include "tercet/c/array.h"

TERCET_BEGIN_DECLARATIONS

typedef struct tercet_sort_options {
  size_t struct_size;
  int64_t axis;           /* -1 */
  tercet_flag descending; /* false */
  int32_t reserved;       /* 0 */
} tercet_sort_options;

TERCET_API tercet_status tercet_sort_options_init(tercet_sort_options* options, size_t size);

/* Equal elements keep their order and their bits, in either direction. */
TERCET_API tercet_status tercet_sort(const tercet_array* x, const tercet_sort_options* options,
                                     tercet_array** result);
TERCET_API tercet_status tercet_argsort(const tercet_array* x, const tercet_sort_options* options,
                                        tercet_array** result);

typedef struct tercet_top_k_options {
  size_t struct_size;
  int64_t axis;        /* -1 */
  tercet_flag largest; /* true; false for the smallest */
  int32_t reserved;    /* 0 */
} tercet_top_k_options;

TERCET_API tercet_status tercet_top_k_options_init(tercet_top_k_options* options, size_t size);

/* The first k elements of a sort, in that order. A tie goes to the lower index. */
TERCET_API tercet_status tercet_top_k(const tercet_array* x, int64_t k,
                                      const tercet_top_k_options* options, tercet_array** values,
                                      tercet_array** indices);

typedef int32_t tercet_search_side;
enum {
  TERCET_SEARCH_LEFT = 0, /* before the elements that equal the value */
  TERCET_SEARCH_RIGHT = 1 /* after them */
};

typedef struct tercet_searchsorted_options {
  size_t struct_size;
  const tercet_array* sorter; /* NULL; or the indices that sort x1, clamped if out of range */
  tercet_search_side side;    /* TERCET_SEARCH_LEFT */
  int32_t reserved;           /* 0 */
} tercet_searchsorted_options;

TERCET_API tercet_status tercet_searchsorted_options_init(tercet_searchsorted_options* options,
                                                          size_t size);

/* Where each element of x2 would go in x1, which is one-dimensional and ascending. */
TERCET_API tercet_status tercet_searchsorted(const tercet_array* x1, const tercet_array* x2,
                                             const tercet_searchsorted_options* options,
                                             tercet_array** result);

TERCET_END_DECLARATIONS

#endif
