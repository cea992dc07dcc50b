/* The elementwise functions of the Python array API standard, version 2024.12.
 *
 * Operands broadcast and their dtypes promote. Any but one may be a scalar from tercet_wrap_scalar.
 * A result is pending: it is computed when its values are first needed, in one pass with the
 * elementwise calls that led to it. */
#ifndef TERCET_C_ELEMENTWISE_H
#define TERCET_C_ELEMENTWISE_H

#include "tercet/c/array.h"

TERCET_BEGIN_DECLARATIONS

/* Starts the work for those that are pending, on the current stream, and lets go of what they read.
 * Arrays of one shape share a pass. */
TERCET_API tercet_status tercet_eval(const tercet_array* const* arrays, int64_t count);

/* For the whole process. Without fusion each call runs at once, and gives the same values. At first
 * it is on, unless the environment variable TERCET_FUSION is 0. */
TERCET_API tercet_status tercet_set_fusion(tercet_flag enabled);
TERCET_API tercet_status tercet_fusion_enabled(tercet_flag* enabled);

/* Arithmetic. Integers wrap. divide gives a float; floor_divide rounds down, and remainder takes
 * the sign of x2. An integer divided by 0 gives 0 in both. */
TERCET_API tercet_status tercet_add(const tercet_array* x1, const tercet_array* x2,
                                    tercet_array** result);
TERCET_API tercet_status tercet_subtract(const tercet_array* x1, const tercet_array* x2,
                                         tercet_array** result);
TERCET_API tercet_status tercet_multiply(const tercet_array* x1, const tercet_array* x2,
                                         tercet_array** result);
TERCET_API tercet_status tercet_divide(const tercet_array* x1, const tercet_array* x2,
                                       tercet_array** result);
TERCET_API tercet_status tercet_floor_divide(const tercet_array* x1, const tercet_array* x2,
                                             tercet_array** result);
TERCET_API tercet_status tercet_remainder(const tercet_array* x1, const tercet_array* x2,
                                          tercet_array** result);
TERCET_API tercet_status tercet_negative(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_positive(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_reciprocal(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_square(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_abs(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_sign(const tercet_array* x, tercet_array** result);

/* An integer to a negative power gives 0, unless it is 1 or -1. */
TERCET_API tercet_status tercet_pow(const tercet_array* x1, const tercet_array* x2,
                                    tercet_array** result);

/* NaN wins. */
TERCET_API tercet_status tercet_maximum(const tercet_array* x1, const tercet_array* x2,
                                        tercet_array** result);
TERCET_API tercet_status tercet_minimum(const tercet_array* x1, const tercet_array* x2,
                                        tercet_array** result);

/* round takes a half to the even neighbour. Integers stay as they are. */
TERCET_API tercet_status tercet_ceil(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_floor(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_trunc(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_round(const tercet_array* x, tercet_array** result);

/* These give floats, also for integers. */
TERCET_API tercet_status tercet_sqrt(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_hypot(const tercet_array* x1, const tercet_array* x2,
                                      tercet_array** result);
TERCET_API tercet_status tercet_exp(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_expm1(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_log(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_log1p(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_log2(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_log10(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_logaddexp(const tercet_array* x1, const tercet_array* x2,
                                          tercet_array** result);
TERCET_API tercet_status tercet_sin(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_cos(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_tan(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_asin(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_acos(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_atan(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_atan2(const tercet_array* x1, const tercet_array* x2,
                                      tercet_array** result);
TERCET_API tercet_status tercet_sinh(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_cosh(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_tanh(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_asinh(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_acosh(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_atanh(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_copysign(const tercet_array* x1, const tercet_array* x2,
                                         tercet_array** result);
TERCET_API tercet_status tercet_nextafter(const tercet_array* x1, const tercet_array* x2,
                                          tercet_array** result);

/* Parts of complex numbers. */
TERCET_API tercet_status tercet_real(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_imag(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_conj(const tercet_array* x, tercet_array** result);

/* These give bool. Integers compare exactly, whatever their dtypes. */
TERCET_API tercet_status tercet_equal(const tercet_array* x1, const tercet_array* x2,
                                      tercet_array** result);
TERCET_API tercet_status tercet_not_equal(const tercet_array* x1, const tercet_array* x2,
                                          tercet_array** result);
TERCET_API tercet_status tercet_less(const tercet_array* x1, const tercet_array* x2,
                                     tercet_array** result);
TERCET_API tercet_status tercet_less_equal(const tercet_array* x1, const tercet_array* x2,
                                           tercet_array** result);
TERCET_API tercet_status tercet_greater(const tercet_array* x1, const tercet_array* x2,
                                        tercet_array** result);
TERCET_API tercet_status tercet_greater_equal(const tercet_array* x1, const tercet_array* x2,
                                              tercet_array** result);
TERCET_API tercet_status tercet_isfinite(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_isinf(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_isnan(const tercet_array* x, tercet_array** result);
TERCET_API tercet_status tercet_signbit(const tercet_array* x, tercet_array** result);

/* Any number but 0 is true. */
TERCET_API tercet_status tercet_logical_and(const tercet_array* x1, const tercet_array* x2,
                                            tercet_array** result);
TERCET_API tercet_status tercet_logical_or(const tercet_array* x1, const tercet_array* x2,
                                           tercet_array** result);
TERCET_API tercet_status tercet_logical_xor(const tercet_array* x1, const tercet_array* x2,
                                            tercet_array** result);
TERCET_API tercet_status tercet_logical_not(const tercet_array* x, tercet_array** result);

/* Logic on bits. */
TERCET_API tercet_status tercet_bitwise_and(const tercet_array* x1, const tercet_array* x2,
                                            tercet_array** result);
TERCET_API tercet_status tercet_bitwise_or(const tercet_array* x1, const tercet_array* x2,
                                           tercet_array** result);
TERCET_API tercet_status tercet_bitwise_xor(const tercet_array* x1, const tercet_array* x2,
                                            tercet_array** result);
TERCET_API tercet_status tercet_bitwise_invert(const tercet_array* x, tercet_array** result);

/* A count that is negative, or past the width, shifts every bit out. */
TERCET_API tercet_status tercet_bitwise_left_shift(const tercet_array* x1, const tercet_array* x2,
                                                   tercet_array** result);
TERCET_API tercet_status tercet_bitwise_right_shift(const tercet_array* x1, const tercet_array* x2,
                                                    tercet_array** result);

/* x1 where the condition is true, and x2 elsewhere. */
TERCET_API tercet_status tercet_where(const tercet_array* condition, const tercet_array* x1,
                                      const tercet_array* x2, tercet_array** result);

/* The result has the dtype of x. Either limit may be NULL. If they cross, max wins. */
TERCET_API tercet_status tercet_clip(const tercet_array* x, const tercet_array* min,
                                     const tercet_array* max, tercet_array** result);

TERCET_END_DECLARATIONS

#endif
