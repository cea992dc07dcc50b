/* Arrays that share another array's memory. A negative axis counts from the end. */
#ifndef TERCET_C_VIEW_H
#define TERCET_C_VIEW_H

#include "tercet/c/array.h"

TERCET_BEGIN_DECLARATIONS

/* One extent may be -1, to be inferred. Copies only if no strides can give the new shape. */
TERCET_API tercet_status tercet_reshape(const tercet_array* x, const int64_t* shape, int32_t ndim,
                                        tercet_array** result);

/* Axis i of the result is axis axes[i] of x. */
TERCET_API tercet_status tercet_permute_dims(const tercet_array* x, const int64_t* axes,
                                             int32_t ndim, tercet_array** result);

TERCET_API tercet_status tercet_broadcast_to(const tercet_array* x, const int64_t* shape,
                                             int32_t ndim, tercet_array** result);

/* Python's start:stop:step along one axis. start and stop may be TERCET_NONE. */
TERCET_API tercet_status tercet_slice(const tercet_array* x, int64_t axis, int64_t start,
                                      int64_t stop, int64_t step, tercet_array** result);

TERCET_END_DECLARATIONS

#endif
