// Comparisons for EXPECT_TRUE. A failure names the first wrong element and counts the others.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string_view>

#include "support/tensor.hpp"

namespace tercet::test {

// The same shape, dtype and bits.
testing::AssertionResult identical(const Tensor& actual, const Tensor& expected);

// The same, except that any NaN stands for any other.
testing::AssertionResult equal(const Tensor& actual, const Tensor& expected);

// Two arrays would suit the library's elementwise function as well.
inline testing::AssertionResult equal(const Array& actual, const Array& expected) {
  return equal(Tensor(actual), Tensor(expected));
}

// Each element is some number within `tolerance` of the expected one, rounded once to `dtype`.
testing::AssertionResult close(const Tensor& actual, DType dtype, const Tensor& expected,
                               double tolerance);

testing::AssertionResult throws(ErrorKind kind, std::string_view text,
                                const std::function<void()>& body);

}  // namespace tercet::test

// Expects the statement to throw an Error of that kind whose message holds the text.
#define EXPECT_ERROR(kind, text, ...) \
  EXPECT_TRUE(::tercet::test::throws(::tercet::ErrorKind::kind, text, [&] { __VA_ARGS__; }))
