/* The distinct values of an array, as an ascending vector. Each NaN is distinct, and the zeros are
 * one value. Complex numbers go by real part and then by imaginary part. The other results are
 * int64:
 *
 *   indices          where each value first is in the flattened x
 *   inverse_indices  where each element of x is among the values, in the shape of x
 *   counts           how often each value occurs
 *
 * Each function waits for the device, to learn how many values there are. */
#ifndef TERCET_C_UNIQUE_H
#define TERCET_C_UNIQUE_H

#include "tercet/c/array.h"

TERCET_BEGIN_DECLARATIONS

TERCET_API tercet_status tercet_unique_values(const tercet_array* x, tercet_array** values);

TERCET_API tercet_status tercet_unique_counts(const tercet_array* x, tercet_array** values,
                                              tercet_array** counts);

TERCET_API tercet_status tercet_unique_inverse(const tercet_array* x, tercet_array** values,
                                               tercet_array** inverse_indices);

TERCET_API tercet_status tercet_unique_all(const tercet_array* x, tercet_array** values,
                                           tercet_array** indices, tercet_array** inverse_indices,
                                           tercet_array** counts);

TERCET_END_DECLARATIONS

#endif
