/* What dtypes hold, and which one a mixture of them gives. */
#ifndef TERCET_C_PROMOTION_H
#define TERCET_C_PROMOTION_H

#include "tercet/c/array.h"

TERCET_BEGIN_DECLARATIONS

/* Bits, which may be combined. */
typedef int32_t tercet_dtype_kind;
enum {
  TERCET_KIND_BOOL = 1,
  TERCET_KIND_SIGNED_INTEGER = 2,
  TERCET_KIND_UNSIGNED_INTEGER = 4,
  TERCET_KIND_REAL_FLOATING = 8,
  TERCET_KIND_COMPLEX_FLOATING = 16,
  TERCET_KIND_INTEGRAL = 2 | 4,
  TERCET_KIND_NUMERIC = 2 | 4 | 8 | 16
};

/* The caller sets struct_size in these two, and the library fills in the rest. */
typedef struct tercet_float_info {
  size_t struct_size;
  double eps; /* the distance from 1 to the next greater number */
  double max, min;
  double smallest_normal;
  int32_t bits;
  tercet_dtype dtype; /* for a complex dtype, that of its parts, which all the rest describes too */
} tercet_float_info;

typedef struct tercet_integer_info {
  size_t struct_size;
  uint64_t max;
  int64_t min;
  int32_t bits;
  tercet_dtype dtype;
} tercet_integer_info;

TERCET_API tercet_status tercet_finfo(tercet_dtype dtype, tercet_float_info* info);
TERCET_API tercet_status tercet_iinfo(tercet_dtype dtype, tercet_integer_info* info);

/* Whether the dtype is of any of the kinds whose bits are set. */
TERCET_API tercet_status tercet_isdtype(tercet_dtype dtype, tercet_dtype_kind kind,
                                        tercet_flag* result);

/* The dtype to which these dtypes and scalars promote. There must be at least one dtype. */
TERCET_API tercet_status tercet_result_type(const tercet_dtype* dtypes, int64_t dtype_count,
                                            const tercet_scalar* scalars, int64_t scalar_count,
                                            tercet_dtype* result);

/* Whether `from` and `to` promote to `to`. */
TERCET_API tercet_status tercet_can_cast(tercet_dtype from, tercet_dtype to, tercet_flag* result);

TERCET_END_DECLARATIONS

#endif
