/* New arrays whose values follow from a rule. Each dtype may be TERCET_AUTO_DTYPE. */
#ifndef TERCET_C_CREATE_H
#define TERCET_C_CREATE_H

#include "tercet/c/array.h"

TERCET_BEGIN_DECLARATIONS

/* The automatic dtype is float32. */
TERCET_API tercet_status tercet_ones(const int64_t* shape, int32_t ndim, tercet_dtype dtype,
                                     const tercet_device* device, tercet_array** result);

/* The automatic dtype is bool, int64, uint64, float32 or complex64, by the kind of the value. */
TERCET_API tercet_status tercet_full(const int64_t* shape, int32_t ndim, tercet_scalar fill_value,
                                     tercet_dtype dtype, const tercet_device* device,
                                     tercet_array** result);

/* In these four, the automatic dtype is that of x, and a NULL device is the device of x. */
TERCET_API tercet_status tercet_empty_like(const tercet_array* x, tercet_dtype dtype,
                                           const tercet_device* device, tercet_array** result);
TERCET_API tercet_status tercet_zeros_like(const tercet_array* x, tercet_dtype dtype,
                                           const tercet_device* device, tercet_array** result);
TERCET_API tercet_status tercet_ones_like(const tercet_array* x, tercet_dtype dtype,
                                          const tercet_device* device, tercet_array** result);
TERCET_API tercet_status tercet_full_like(const tercet_array* x, tercet_scalar fill_value,
                                          tercet_dtype dtype, const tercet_device* device,
                                          tercet_array** result);

/* start, start + step and so on, short of stop. The automatic dtype is float32 unless all three
 * are integers; then it is int64, or uint64 if one of them is. */
TERCET_API tercet_status tercet_arange(tercet_scalar start, tercet_scalar stop, tercet_scalar step,
                                       tercet_dtype dtype, const tercet_device* device,
                                       tercet_array** result);

/* `num` evenly spaced numbers from start on. With `endpoint`, the last is stop. The automatic dtype
 * is float32 or complex64. */
TERCET_API tercet_status tercet_linspace(tercet_scalar start, tercet_scalar stop, int64_t num,
                                         tercet_flag endpoint, tercet_dtype dtype,
                                         const tercet_device* device, tercet_array** result);

/* Ones on diagonal k, which starts at column k of the first row. The automatic dtype is float32. */
TERCET_API tercet_status tercet_eye(int64_t n_rows, int64_t n_cols, int64_t k, tercet_dtype dtype,
                                    const tercet_device* device, tercet_array** result);

/* The matrices of [..., M, N], with zeros above diagonal k, or below it. */
TERCET_API tercet_status tercet_tril(const tercet_array* x, int64_t k, tercet_array** result);
TERCET_API tercet_status tercet_triu(const tercet_array* x, int64_t k, tercet_array** result);

typedef int32_t tercet_indexing;
enum {
  TERCET_INDEXING_XY = 0, /* the first vector runs along axis 1, and the second along axis 0 */
  TERCET_INDEXING_IJ = 1  /* vector i runs along axis i */
};

/* Gives `count` views, each of which repeats one vector over the grid that all of them span. */
TERCET_API tercet_status tercet_meshgrid(const tercet_array* const* arrays, int64_t count,
                                         tercet_indexing indexing, tercet_array** results);

TERCET_END_DECLARATIONS

#endif
