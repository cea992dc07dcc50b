// Products and convolution, straight from their definitions. Operands have one dtype. Integers keep
// it and wrap, and other results are float64 or complex128.
#pragma once

#include <optional>
#include <string>

#include "reference/window.hpp"
#include "support/tensor.hpp"

namespace tercet::test::reference {

// Einstein's notation, as in "ik,kj->ij". An axis of length 1 broadcasts.
Tensor einsum(const std::string& formula, const Tensor& a, const Tensor& b);

Tensor matmul(const Tensor& a, const Tensor& b);
Tensor conjugate(const Tensor& x);

// For [N, C, H, W]. The window has the size of the weights.
Tensor conv2d(const Tensor& x, const Tensor& weight, const std::optional<Tensor>& bias,
              const Window& window, Index groups);

}  // namespace tercet::test::reference
