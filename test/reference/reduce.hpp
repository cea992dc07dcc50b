// Reductions and scans, one element after another in long double or in wrapping integers.
#pragma once

#include <vector>

#include "support/tensor.hpp"

namespace tercet::test::reference {

enum class Operation { add, multiply };
enum class Extreme { least, greatest };

// The axes are not negative. Float results are rounded once, to the dtype that is given.
Tensor fold(const Tensor& x, const Shape& axes, Operation operation, DType dtype);
Tensor scan(const Tensor& x, Index axis, Operation operation, DType dtype, bool include_initial);
Tensor mean(const Tensor& x, const Shape& axes, DType dtype);

// In float64.
Tensor variance(const Tensor& x, const Shape& axes, double correction);

Tensor extremes(const Tensor& x, const Shape& axes, Extreme extreme);
Tensor extreme_positions(const Tensor& x, const Shape& axes, Extreme extreme);

std::vector<Tensor> nonzero(const Tensor& x);

}  // namespace tercet::test::reference
