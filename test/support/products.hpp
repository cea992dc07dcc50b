// Data whose sums of products are the same in any order, so that tests can ask for exact results.
#pragma once

#include <gtest/gtest.h>

#include "support/random.hpp"

namespace tercet::test {

// Any bits for an integer dtype. Otherwise whole numbers from -4 to 4, of which float32 can sum
// half a million products exactly.
Tensor exact_factors(Random& random, const Shape& shape, DType dtype);

// Whether the result is the exact one, rounded once to `dtype`. A zero may have either sign.
testing::AssertionResult is_rounded_from(const Tensor& actual, DType dtype, const Tensor& exact);

}  // namespace tercet::test
