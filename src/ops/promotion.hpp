// Which dtype a mixture of dtypes gives. The array API standard decides within a kind, and NumPy
// across kinds.
#pragma once

#include "base/dtype.hpp"

namespace tercet::impl {

DType promote(DType a, DType b);

// For an array and a scalar, whose dtype counts only as a kind.
DType promote_with_scalar(DType array, DType scalar);

// The dtype in which a function of floats takes this one: float32 for bool and integers of up to 16
// bits, and float64 for wider ones.
DType floating_for(DType dtype);

// What a scalar becomes on its own: bool, int64, uint64, float32 or complex64.
DType default_for(DType scalar);

}  // namespace tercet::impl
