/* New arrays that are put together from the elements of others. A negative axis counts from the
 * end. Where one may be TERCET_NONE, that first flattens the input. */
#ifndef TERCET_C_ARRANGE_H
#define TERCET_C_ARRANGE_H

#include "tercet/c/array.h"

TERCET_BEGIN_DECLARATIONS

/* Joins arrays along an axis that they have, or TERCET_NONE. Their dtypes promote. */
TERCET_API tercet_status tercet_concat(const tercet_array* const* arrays, int64_t count,
                                       int64_t axis, tercet_array** result);

/* Joins arrays of one shape along a new axis. */
TERCET_API tercet_status tercet_stack(const tercet_array* const* arrays, int64_t count,
                                      int64_t axis, tercet_array** result);

/* Repeats the whole of x along its last `ndim` axes, of which some may be new. */
TERCET_API tercet_status tercet_tile(const tercet_array* x, const int64_t* repetitions,
                                     int32_t ndim, tercet_array** result);

/* Repeats each element along an axis, or TERCET_NONE. `repeats` is a wrapped scalar, or an array
 * with one count or a count for each; an array makes the call wait for the device. */
TERCET_API tercet_status tercet_repeat(const tercet_array* x, const tercet_array* repeats,
                                       int64_t axis, tercet_array** result);

/* Moves elements toward higher positions, and around the end. There is one shift, or one for each
 * axis. If no axes are given, x rolls as if it were flat. */
TERCET_API tercet_status tercet_roll(const tercet_array* x, const int64_t* shift, int32_t count,
                                     tercet_axes axis, tercet_array** result);

/* What stands before "a b c". */
typedef int32_t tercet_pad_mode;
enum {
  TERCET_PAD_CONSTANT = 0,  /* v v */
  TERCET_PAD_EDGE = 1,      /* a a */
  TERCET_PAD_REFLECT = 2,   /* c b */
  TERCET_PAD_SYMMETRIC = 3, /* b a */
  TERCET_PAD_WRAP = 4       /* b c */
};

typedef struct tercet_pad_options {
  size_t struct_size;
  tercet_scalar constant_values; /* 0 */
  tercet_pad_mode mode;          /* TERCET_PAD_CONSTANT */
  int32_t reserved;              /* 0 */
} tercet_pad_options;

TERCET_API tercet_status tercet_pad_options_init(tercet_pad_options* options, size_t size);

/* Extends each of the `ndim` axes of x at both ends. A width may be greater than the axis. */
TERCET_API tercet_status tercet_pad(const tercet_array* x, const int64_t* before,
                                    const int64_t* after, int32_t ndim,
                                    const tercet_pad_options* options, tercet_array** result);

typedef struct tercet_diff_options {
  size_t struct_size;
  int64_t axis;                /* -1 */
  int64_t n;                   /* 1 */
  const tercet_array* prepend; /* NULL; joined to x first, as is the next */
  const tercet_array* append;  /* NULL */
} tercet_diff_options;

TERCET_API tercet_status tercet_diff_options_init(tercet_diff_options* options, size_t size);

/* Each element less the one before it, n times over. For bools, whether they differ. */
TERCET_API tercet_status tercet_diff(const tercet_array* x, const tercet_diff_options* options,
                                     tercet_array** result);

TERCET_END_DECLARATIONS

#endif
