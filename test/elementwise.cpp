// Every function, on every dtype that it takes, against its reference.
#include "reference/elementwise.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <numbers>
#include <sstream>

#include "support/device_test.hpp"

namespace tercet::test {
namespace {

using reference::Complex;
using reference::Function;
using reference::Gives;
using reference::Whole;

DType part_of(DType dtype) {
  if (!is_complex(dtype)) return dtype;
  return dtype == complex64 ? float32 : float64;
}

DType working_dtype(DType dtype) { return part_of(dtype) == float64 ? float64 : float32; }

bool is_whole(DType dtype) { return dtype == bool_ || is_integer(dtype); }

bool takes(const Function& function, DType dtype) {
  if (dtype == bool_ && !function.takes_bools) return false;
  if (is_whole(dtype)) return function.integer != nullptr || function.gives == Gives::floating;
  return is_complex(dtype) ? function.complex != nullptr : function.real != nullptr;
}

DType result_of(const Function& function, DType dtype) {
  if (function.gives == Gives::truth) return bool_;
  if (function.gives == Gives::floating && is_whole(dtype))
    return dtype_size(dtype) > 2 ? float64 : float32;
  return function.gives == Gives::part ? part_of(dtype) : dtype;
}

Number rounded(DType dtype, Number value) { return Tensor({}, dtype, {value})[0]; }

Number wrapped(DType dtype, Whole value) {
  const auto bits = static_cast<std::uint64_t>(value);
  return decode(dtype, std::as_bytes(std::span(&bits, 1)).data());
}

bool is_same(Number a, Number b) {
  return (std::isnan(a) && std::isnan(b)) || (a == b && std::signbit(a) == std::signbit(b));
}

// Within the tolerance of what is wanted, and then rounded once.
bool is_near(DType dtype, Number got, Number wanted, Number tolerance) {
  if (is_same(got, rounded(dtype, wanted))) return true;
  if (!std::isfinite(wanted) || (got == 0 && wanted == 0)) return false;
  if (std::isinf(got)) return got == rounded(dtype, wanted + std::copysign(tolerance, wanted));
  return std::abs(got - wanted) <= tolerance + spacing(dtype, got) / 2;
}

// The numbers at which functions change their behaviour, or their method.
std::vector<Number> special_values(DType dtype) {
  if (dtype == bool_) return {0, 1};
  std::vector<Number> sizes{0, 1, 2, 3, 7, 8, 15, 16, 31, 32, 63, 64, 65, 100};
  if (!is_integer(dtype)) {
    const Number tiniest = spacing(part_of(dtype), 0), epsilon = spacing(part_of(dtype), 1);
    sizes = {0, 1, 2, 0.5, 1e-3, 25, 89, 1e10, tiniest, 1 + epsilon, kInfinity, kNaN};
    if (!is_complex(dtype)) {
      sizes.insert(sizes.end(),
                   {1.5, 2.5, 3, 88.5, 104, 709.5, 711, 745, 1000, 38999, 4e4, 1e-20, 1e20,
                    1 - epsilon / 2, tiniest / epsilon, 1 / epsilon, std::numbers::pi_v<Number>,
                    std::numbers::pi_v<Number> / 2, 100 * std::numbers::pi_v<Number>});
    }
  }
  std::vector<Number> values{lowest(dtype), highest(dtype), highest(dtype) - 1};
  for (const Number size : sizes) values.insert(values.end(), {size, -size});
  return values;
}

struct Operands {
  Tensor a, b;
  Index ordinary;  // From here on, complex numbers are of moderate size.
};

// All pairs of special values, then random ones of three spreads, in a count that leaves a tail.
Operands operands_for(DType dtype, Random& random) {
  constexpr Index kEach = 701;
  const std::vector<Number> specials = special_values(dtype);
  const Index count = std::ssize(specials), pairs = count * count;
  Operands operands{random.bits({pairs + 3 * kEach}, dtype),
                    random.bits({pairs + 3 * kEach}, dtype), pairs + kEach};
  for (Index at = 0; at < pairs; ++at) {
    operands.a.set(at, specials[at / count], specials[at % count]);
    operands.b.set(at, specials[at % count], specials[(at * 7 + at / count) % count]);
  }
  const double wide_limit = is_complex(dtype) ? 4 : 40;
  for (Index at = pairs + kEach; at < operands.a.size() && dtype != bool_; ++at) {
    const double limit = at < pairs + 2 * kEach ? 1.1 : wide_limit;
    for (Tensor* tensor : {&operands.a, &operands.b}) {
      tensor->set(at, random.real(-limit, limit), random.real(-limit, limit));
    }
  }
  return operands;
}

bool is_right_real(const Function& function, DType dtype, Number got, Number a, Number b) {
  const Number wanted = function.real(a, b);
  if (dtype == bool_) return got == wanted;
  // Its two terms can cancel, so its error goes with the larger.
  const Number scale =
      function.name == "logaddexp" ? std::abs(wanted) + std::abs(std::max(a, b)) : wanted;
  const Number unit = std::isfinite(scale) ? spacing(working_dtype(dtype), scale) : 0;
  // The reference has been rounded too, to 11 more bits than a double has.
  return is_near(dtype, got, wanted, (function.ulps + 0x1p-10) * unit);
}

// The error is measured against the size of the whole number.
bool is_right_complex(const Function& function, DType dtype, Complex got, Complex a, Complex b) {
  const Complex wanted = function.complex(a, b);
  if (dtype == bool_) return got == wanted;
  const auto finite = [](Number part) { return std::isfinite(part) ? part : 0; };
  const Number size = std::hypot(finite(wanted.real()), finite(wanted.imag()));
  // A power magnifies the error of its logarithm, here up to 16 times.
  const Number tolerance = (function.name == "pow" ? 64 : 10) * spacing(part_of(dtype), size);

  // The standard leaves signs open beside a NaN.
  const bool has_nan = std::isnan(std::abs(a.real()) + std::abs(a.imag())) ||
                       std::isnan(std::abs(wanted.real()) + std::abs(wanted.imag()));
  const auto matches = [&](Number mine, Number theirs) {
    if (has_nan) mine = std::copysign(mine, theirs);
    return is_near(part_of(dtype), mine, theirs, tolerance);
  };
  return matches(got.real(), wanted.real()) && matches(got.imag(), wanted.imag());
}

bool is_right(const Function& function, const Operands& in, const Tensor& result, Index at) {
  const DType dtype = in.a.dtype();
  if (is_complex(dtype)) {
    return (at < in.ordinary && !function.has_complex_special_cases) ||
           is_right_complex(function, result.dtype(), {result[at], result.imaginary(at)},
                            {in.a[at], in.a.imaginary(at)}, {in.b[at], in.b.imaginary(at)});
  }
  if (!is_whole(dtype) || function.integer == nullptr) {
    return is_right_real(function, result.dtype(), result[at], in.a[at], in.b[at]);
  }
  const Whole wanted = function.integer(static_cast<Whole>(in.a[at]), static_cast<Whole>(in.b[at]));
  if (result.dtype() != bool_) return result[at] == wrapped(dtype, wanted);
  return (result[at] != 0) == ((function.name == "bitwise_invert" ? wanted & 1 : wanted) != 0);
}

void expect_right(const Function& function, const Operands& in, const Tensor& result) {
  ASSERT_EQ(result.dtype(), result_of(function, in.a.dtype())) << function.name;
  ASSERT_EQ(result.shape(), in.a.shape());
  std::ostringstream report;
  int wrong = 0;
  for (Index at = 0; at < result.size(); ++at) {
    if (is_right(function, in, result, at) || ++wrong > 4) continue;
    const auto element = [&](const Tensor& tensor) {
      return Complex(tensor[at], tensor.imaginary(at));
    };
    report << std::setprecision(17) << '\n'
           << element(in.a) << ", " << element(in.b) << " gave " << element(result);
  }
  EXPECT_EQ(wrong, 0) << function.name << " of " << dtype_name(in.a.dtype()) << report.str();
}

class Elementwise : public DeviceTest {
 protected:
  // The results are evaluated together, which keeps the number of kernels to compile small.
  void check(DType dtype, bool with_floating) {
    const Operands in = operands_for(dtype, random);
    const Array a = upload(in.a), b = upload(in.b);
    std::vector<Function> chosen;
    Arrays results;
    for (const Function& function : reference::functions()) {
      if (!takes(function, dtype) || (function.gives == Gives::floating && !with_floating))
        continue;
      chosen.push_back(function);
      results.push_back(function.call(a, b));
    }
    eval(results);
    for (std::size_t at = 0; at < chosen.size(); ++at) expect_right(chosen[at], in, results[at]);
  }
};
TERCET_DEVICE_SUITE(Elementwise);

TEST_P(Elementwise, MatchesReferenceForBoolsAndIntegers) {
  for (const DType dtype : kAllDTypes) {
    if (is_whole(dtype)) check(dtype, dtype == int8);
  }
}

TEST_P(Elementwise, MatchesReferenceForFloats) {
  for (const DType dtype : supported(kFloatDTypes)) check(dtype, true);
}

TEST_P(Elementwise, MatchesReferenceForComplexNumbers) {
  for (const DType dtype : supported(std::array{complex64, complex128})) check(dtype, true);
}

TEST_P(Elementwise, KeepsEmptyShapesAndRefusesOtherDTypes) {
  for (const DType dtype : supported(kAllDTypes)) {
    const Array x = zeros({3, 0}, dtype, device());
    for (const Function& function : reference::functions()) {
      SCOPED_TRACE(std::string(function.name) + " of " + std::string(dtype_name(dtype)));
      const DType result = result_of(function, dtype);
      if (!takes(function, dtype)) {
        EXPECT_ERROR(type, "dtype, not " + std::string(dtype_name(dtype)), function.call(x, x));
      } else if (result != float64 || device().has_float64()) {
        EXPECT_TRUE(identical(function.call(x, x), Tensor({3, 0}, result)));
      }
    }
  }
}

TEST_P(Elementwise, NextafterTakesOneStep) {
  for (const DType dtype : supported(kFloatDTypes)) {
    const Operands in = operands_for(dtype, random);
    Tensor expected = in.a;
    for (Index at = 0; at < expected.size(); ++at) {
      const Number from = in.a[at], to = in.b[at];
      if (std::isnan(from) || std::isnan(to) || from == to) {
        expected.set(at, std::isnan(from) ? from : to);
      } else if (std::isinf(from)) {
        expected.set(at, std::copysign(highest(dtype), from));
      } else {
        const Number direction = to > from ? 1 : -1;
        const Number next =
            from + direction * spacing(dtype, from + direction * spacing(dtype, from) / 4);
        expected.set(at, next == 0 ? std::copysign(next, from) : next);
      }
    }
    EXPECT_TRUE(equal(nextafter(upload(in.a), upload(in.b)), expected));
  }
}

TEST_P(Elementwise, ComplexArithmeticNeitherOverflowsNorFailsAtZero) {
  using Z = std::complex<float>;
  const Array a = asarray<Z>({{0x1p100F, 0x1p100F}, {3, -4}, {0, 0}, {0, 0}}, {4}, device());
  const Array b = asarray<Z>({{0, 0x1p101F}, {0, 0}, {2, 1}, {0, 0}}, {4}, device());
  const Array quotient = a / b, power = pow(a, b), direction = sign(a);
  eval(quotient, power, direction);
  EXPECT_EQ(quotient[0].item<Z>(), Z(0.5, -0.5));
  EXPECT_EQ(quotient[1].item<Z>(), Z(kInfinity, -kInfinity));
  EXPECT_TRUE(std::isnan(quotient[3].item<Z>().real()));
  EXPECT_EQ(power[Slice{1}].to_vector<Z>(), (std::vector<Z>{1, 0, 1}));
  EXPECT_NEAR(direction[0].item<Z>().imag(), std::sqrt(0.5), 1e-6);
  EXPECT_EQ(direction[2].item<Z>(), Z(0));
}

TEST_P(Elementwise, RoundResultsAreExactOnTheCpu) {
  if (!is_cpu()) GTEST_SKIP() << "a GPU's math library is its vendor's";
  for (const DType dtype : {float32, float64}) {
    const Array n = arange(11, {.dtype = dtype, .device = device()});
    EXPECT_TRUE(equal(log2(pow(2, 10 * n)), 10 * n));
    EXPECT_TRUE(equal(log10(pow(10, n)), n));
    EXPECT_TRUE(equal(pow(-n, 3), -n * n * n));
  }
}

TEST_P(Elementwise, WhereSelectsFromEveryDType) {
  const Tensor condition = random.choices({5, 1}, int16, {0, 256, -1});
  Arrays results;
  std::vector<Tensor> expected;
  for (const DType dtype : supported(kAllDTypes)) {
    const Tensor both = random.bits({2, 7}, dtype);
    std::vector<Index> sources(35);
    for (Index at = 0; at < 35; ++at) sources[at] = at % 7 + (condition[at / 7] != 0 ? 0 : 7);
    expected.push_back(both.gather({5, 7}, sources));
    results.push_back(where(upload(condition), upload(both)[0], upload(both)[1]));
  }
  eval(results);
  for (std::size_t at = 0; at < results.size(); ++at) EXPECT_TRUE(equal(results[at], expected[at]));
}

TEST_P(Elementwise, ClipKeepsTheDTypeAndNaN) {
  const Array x = upload({{4}, float32, {-2, 0.5, kNaN, 9}});
  const Array bytes = upload({{4}, uint8, {0, 7, 200, 255}});
  const Arrays results{clip(x, 0, 1), clip(x, {.max = upload({{4}, float16, {kNaN, 0, 0, 10}})}),
                       clip(x, 3, 1), clip(bytes, -5, 300),
                       clip(bytes, 5, upload({{}, int32, {100}}))};
  eval(results);
  EXPECT_TRUE(equal(results[0], {{4}, float32, {0, 0.5, kNaN, 1}}));
  EXPECT_TRUE(equal(results[1], {{4}, float32, {kNaN, 0, kNaN, 9}}));
  EXPECT_TRUE(equal(results[2], {{4}, float32, {1, 1, kNaN, 1}}));
  EXPECT_TRUE(equal(results[3], bytes));
  EXPECT_TRUE(equal(results[4], {{4}, uint8, {5, 7, 100, 100}}));
  EXPECT_ERROR(type, "clip: min must have a bool or integer dtype, not float64",
               clip(bytes, 0.5, 9));
  EXPECT_ERROR(value, "clip: 300 is out of range for uint8", clip(bytes, 300, 400));
}

}  // namespace
}  // namespace tercet::test
