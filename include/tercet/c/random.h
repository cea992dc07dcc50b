/* Arrays of random numbers. An element depends only on the seed and its row-major position, so a
 * longer array starts with a shorter one. Uniform numbers and integers have the same bits on every
 * device and in every release; normal numbers agree to rounding. Not for cryptography. */
#ifndef TERCET_C_RANDOM_H
#define TERCET_C_RANDOM_H

#include "tercet/c/array.h"

TERCET_BEGIN_DECLARATIONS

typedef struct tercet_random_options {
  size_t struct_size;
  const tercet_device* device; /* NULL, which is the default device */
  uint64_t seed;               /* 0; read only if has_seed */
  tercet_flag has_seed;        /* false: each call takes a fresh seed from the system */
  tercet_dtype dtype;          /* TERCET_AUTO_DTYPE: float32, or int64 for integers */
} tercet_random_options;

TERCET_API tercet_status tercet_random_options_init(tercet_random_options* options, size_t size);

/* In [low, high), also after rounding to the dtype. */
TERCET_API tercet_status tercet_random_uniform(const int64_t* shape, int32_t ndim, double low,
                                               double high, const tercet_random_options* options,
                                               tercet_array** result);

TERCET_API tercet_status tercet_random_normal(const int64_t* shape, int32_t ndim, double mean,
                                              double stddev, const tercet_random_options* options,
                                              tercet_array** result);

/* In [low, high), or in [low, high] with endpoint. All are exactly as likely. */
TERCET_API tercet_status tercet_random_integers(const int64_t* shape, int32_t ndim,
                                                tercet_scalar low, tercet_scalar high,
                                                tercet_flag endpoint,
                                                const tercet_random_options* options,
                                                tercet_array** result);

TERCET_END_DECLARATIONS

#endif
