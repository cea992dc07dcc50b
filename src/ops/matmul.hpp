// Sums of products: of matrices, of vectors, and over any axes.
#pragma once

#include <cstdint>

#include "core/array.hpp"

namespace tercet::impl {

Array matmul(const Array& x1, const Array& x2);
Array vecdot(const Array& x1, const Array& x2, std::int64_t axis);

// The first sums over the last `count` axes of x1 and the first of x2.
Array tensordot(const Array& x1, const Array& x2, std::int64_t count);
Array tensordot(const Array& x1, const Array& x2, const Dims& x1_axes, const Dims& x2_axes);

}  // namespace tercet::impl
