/* Making, inspecting, copying and converting arrays. */
#ifndef TERCET_C_ARRAY_H
#define TERCET_C_ARRAY_H

#include "tercet/c/base.h"
#include "tercet/c/device.h"

TERCET_BEGIN_DECLARATIONS

/* A counted reference to a strided array on one device. Arrays are values: what a reference shows
 * changes only when it is itself the destination of a write, or if its memory is external (see
 * tercet/c/interop.h). */
typedef struct tercet_array tercet_array;

/* The caller sets struct_size, and the library fills in the rest. */
typedef struct tercet_array_info {
  size_t struct_size;
  const tercet_device* device;
  const int64_t* shape;   /* ndim values, valid as long as the reference */
  const int64_t* strides; /* the same; in elements, and possibly zero or negative */
  int64_t size;           /* the number of elements */
  int32_t ndim;
  tercet_dtype dtype;
} tercet_array_info;

/* Both accept NULL. */
TERCET_API void tercet_array_retain(tercet_array* array);
TERCET_API void tercet_array_release(tercet_array* array);

TERCET_API tercet_status tercet_array_get_info(const tercet_array* array, tercet_array_info* info);

/* An array whose values are not set, and one of zeros. TERCET_AUTO_DTYPE gives float32. */
TERCET_API tercet_status tercet_empty(const int64_t* shape, int32_t ndim, tercet_dtype dtype,
                                      const tercet_device* device, tercet_array** result);

TERCET_API tercet_status tercet_zeros(const int64_t* shape, int32_t ndim, tercet_dtype dtype,
                                      const tercet_device* device, tercet_array** result);

/* Copies row-major host data, whose size in bytes must fit the shape and dtype exactly. */
TERCET_API tercet_status tercet_asarray(const void* data, size_t bytes, const int64_t* shape,
                                        int32_t ndim, tercet_dtype dtype,
                                        const tercet_device* device, tercet_array** result);

/* For the functions that say that they take a wrapped scalar. There it goes to the device of the
 * arrays beside it and, if it can, takes their dtype. Anywhere else it is a 0-d array on the CPU,
 * as tercet_full would make it. */
TERCET_API tercet_status tercet_wrap_scalar(tercet_scalar scalar, tercet_array** result);

/* Waits for the array and copies it to host memory of exactly its size, in row-major order. */
TERCET_API tercet_status tercet_to_host(const tercet_array* x, void* data, size_t bytes);

/* These two copy nothing when x is already what they ask for. */
TERCET_API tercet_status tercet_to_device(const tercet_array* x, const tercet_device* device,
                                          tercet_array** result);
TERCET_API tercet_status tercet_ascontiguousarray(const tercet_array* x, tercet_array** result);

/* Integers wrap. Floats round once, to nearest even; on the way to an integer they truncate and
 * saturate, and NaN gives 0. A complex number converts only to complex or bool. */
TERCET_API tercet_status tercet_astype(const tercet_array* x, tercet_dtype dtype,
                                       tercet_array** result);

/* Gives *destination the values of source, broadcast to its shape, converted to its dtype and moved
 * to its device. Its memory is reused unless something else shares it; then the reference in
 * *destination is released and replaced, and the others keep their values. External memory is
 * always written in place. */
TERCET_API tercet_status tercet_copy_into(tercet_array** destination, const tercet_array* source);

TERCET_END_DECLARATIONS

#endif
