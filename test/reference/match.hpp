// Descriptor matching, straight from its definition.
#pragma once

#include <optional>

#include "support/tensor.hpp"

namespace tercet::test::reference {

struct Matches {
  Tensor pairs;     // int64
  Tensor distance;  // float64
};

Matches match(const Tensor& a, const Tensor& b, std::optional<double> ratio, bool cross_check);

}  // namespace tercet::test::reference
