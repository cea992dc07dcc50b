#include "support/checks.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>
#include <string>

namespace tercet::test {
namespace {

std::string describe_element(const Tensor& tensor, Index at) {
  std::ostringstream text;
  text << std::setprecision(is_integer(tensor.dtype()) ? 20 : 17) << tensor[at];
  if (is_complex(tensor.dtype())) text << std::showpos << tensor.imaginary(at) << 'i';
  return text.str();
}

Shape position_of(Index at, Shape shape) {
  Index stride = product(shape);
  for (Index& extent : shape) {
    stride /= extent;
    extent = at / stride % extent;
  }
  return shape;
}

testing::AssertionResult compare(const Tensor& actual, DType dtype, const Tensor& expected,
                                 const std::function<bool(Index)>& is_right) {
  if (actual.shape() != expected.shape() || actual.dtype() != dtype) {
    return testing::AssertionFailure()
           << "got " << to_string(actual.shape()) << ' ' << dtype_name(actual.dtype()) << ", not "
           << to_string(expected.shape()) << ' ' << dtype_name(dtype);
  }
  if (dtype == expected.dtype() && std::ranges::equal(actual.bytes(), expected.bytes())) {
    return testing::AssertionSuccess();
  }
  Index first = 0;
  Index wrong = 0;
  for (Index at = 0, count = actual.size(); at < count; ++at) {
    if (!is_right(at) && wrong++ == 0) first = at;
  }
  if (wrong == 0) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << wrong << " of " << to_string(actual.shape()) << ' ' << dtype_name(dtype)
         << " are wrong; " << testing::PrintToString(position_of(first, actual.shape())) << " is "
         << describe_element(actual, first) << ", not " << describe_element(expected, first);
}

bool is_same_number(Number a, Number b) {
  return (std::isnan(a) && std::isnan(b)) || (a == b && std::signbit(a) == std::signbit(b));
}

}  // namespace

testing::AssertionResult identical(const Tensor& actual, const Tensor& expected) {
  return compare(actual, expected.dtype(), expected, [&](Index at) {
    return std::ranges::equal(actual.element(at), expected.element(at));
  });
}

testing::AssertionResult equal(const Tensor& actual, const Tensor& expected) {
  return compare(actual, expected.dtype(), expected, [&](Index at) {
    return is_same_number(actual[at], expected[at]) &&
           is_same_number(actual.imaginary(at), expected.imaginary(at));
  });
}

testing::AssertionResult close(const Tensor& actual, DType dtype, const Tensor& expected,
                               double tolerance) {
  return compare(actual, dtype, expected, [&](Index at) {
    const Number got = actual[at];
    const Number wanted = expected[at];
    if (!std::isfinite(got) || !std::isfinite(wanted)) return is_same_number(got, wanted);
    const Number error = std::abs(got - wanted);
    return error <= tolerance || error <= tolerance + spacing(dtype, got) / 2;
  });
}

testing::AssertionResult throws(ErrorKind kind, std::string_view text,
                                const std::function<void()>& body) {
  try {
    body();
  } catch (const Error& error) {
    if (error.kind() == kind && std::string_view(error.what()).find(text) != std::string::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure()
           << "it threw kind " << static_cast<int>(error.kind()) << ", \"" << error.what() << '"';
  }
  return testing::AssertionFailure() << "it threw nothing";
}

}  // namespace tercet::test
