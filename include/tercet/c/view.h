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

/* Repeats x to fill the shape. */
TERCET_API tercet_status tercet_broadcast_to(const tercet_array* x, const int64_t* shape,
                                             int32_t ndim, tercet_array** result);

/* Python's start:stop:step along one axis. start and stop may be TERCET_NONE. */
TERCET_API tercet_status tercet_slice(const tercet_array* x, int64_t axis, int64_t start,
                                      int64_t stop, int64_t step, tercet_array** result);

/* Each of the source axes goes to its destination, and the others keep their order. */
TERCET_API tercet_status tercet_moveaxis(const tercet_array* x, tercet_axes source,
                                         tercet_axes destination, tercet_array** result);

/* Swaps the last two axes. */
TERCET_API tercet_status tercet_matrix_transpose(const tercet_array* x, tercet_array** result);

/* Adds axes of extent 1, at these positions of the result. */
TERCET_API tercet_status tercet_expand_dims(const tercet_array* x, tercet_axes axis,
                                            tercet_array** result);

/* Removes these axes, which must have extent 1; if none are given, all that do. */
TERCET_API tercet_status tercet_squeeze(const tercet_array* x, tercet_axes axis,
                                        tercet_array** result);

/* Reverses these axes; if none are given, all. */
TERCET_API tercet_status tercet_flip(const tercet_array* x, tercet_axes axis,
                                     tercet_array** result);

/* Gives `count` views of one shape. */
TERCET_API tercet_status tercet_broadcast_arrays(const tercet_array* const* arrays, int64_t count,
                                                 tercet_array** results);

/* Gives a view for each position along the axis, whose extent `count` must be. */
TERCET_API tercet_status tercet_unstack(const tercet_array* x, int64_t axis, int64_t count,
                                        tercet_array** results);

TERCET_END_DECLARATIONS

#endif
