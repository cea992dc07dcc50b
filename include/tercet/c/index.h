/* Reading and writing some of an array's elements, by NumPy's rules.
 *
 * A negative index counts from the end. One that is out of range is a TERCET_ERROR_INDEX on every
 * device, and nothing has been written. To know that, a call with an index array waits for the
 * device. */
#ifndef TERCET_C_INDEX_H
#define TERCET_C_INDEX_H

#include "tercet/c/array.h"

TERCET_BEGIN_DECLARATIONS

typedef int32_t tercet_subscript_kind;
enum {
  TERCET_SUBSCRIPT_INTEGER = 0, /* `start` */
  TERCET_SUBSCRIPT_SLICE = 1,   /* start:stop:step; each may be TERCET_NONE */
  TERCET_SUBSCRIPT_NEWAXIS = 2,
  TERCET_SUBSCRIPT_ELLIPSIS = 3,
  TERCET_SUBSCRIPT_ARRAY = 4 /* `array`, of integers or a mask of bools */
};

/* One item between the brackets of x[...]. Fields that its kind does not name are ignored. */
typedef struct tercet_subscript {
  tercet_subscript_kind kind;
  int32_t reserved; /* 0 */
  int64_t start, stop, step;
  const tercet_array* array;
} tercet_subscript;

/* x[subscripts]. Without an array among them, it is a view. */
TERCET_API tercet_status tercet_get_item(const tercet_array* x, const tercet_subscript* subscripts,
                                         int32_t count, tercet_array** result);

/* (*x)[subscripts] = value. The value, which may be a wrapped scalar, is broadcast and converted.
 * If an element is named twice, the last value wins. As in tercet_copy_into, the memory is reused
 * unless something else could see the change; then the reference in *x is released and replaced.
 * Setting one value through a mask of the shape of x is tercet_where, and makes a new array. */
TERCET_API tercet_status tercet_set_item(tercet_array** x, const tercet_subscript* subscripts,
                                         int32_t count, const tercet_array* value);

typedef struct tercet_take_options {
  size_t struct_size;
  int64_t axis;        /* TERCET_NONE: take flattens x, and take_along_axis uses the last axis */
  tercet_flag checked; /* true; if false, a stray index gives 0, and the call does not wait */
  int32_t reserved;    /* 0 */
} tercet_take_options;

TERCET_API tercet_status tercet_take_options_init(tercet_take_options* options, size_t size);

/* The axes of the indices take the place of the chosen axis. */
TERCET_API tercet_status tercet_take(const tercet_array* x, const tercet_array* indices,
                                     const tercet_take_options* options, tercet_array** result);

/* The indices have the dimensions of x, and broadcast with it on the other axes. */
TERCET_API tercet_status tercet_take_along_axis(const tercet_array* x, const tercet_array* indices,
                                                const tercet_take_options* options,
                                                tercet_array** result);

TERCET_END_DECLARATIONS

#endif
