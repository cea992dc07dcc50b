// Gaussian blur in float64, straight from its definition.
#pragma once

#include "support/tensor.hpp"

namespace tercet::test::reference {

Tensor gaussian_blur(const Tensor& x, double sigma);

}  // namespace tercet::test::reference
