// Dtypes, scalars and operators in expressions.
#include <limits>

#include "support/device_test.hpp"

namespace tercet::test {
namespace {

using Promotion = DeviceTest;
TERCET_DEVICE_SUITE(Promotion);

// NumPy's table, with a row and a column for bfloat16. A letter stands for one of kAllDTypes.
constexpr std::string_view kLetters = "?bhilBHILeEfdFD";
constexpr std::array<std::string_view, 15> kPromoted{
    "?bhilBHILeEfdFD", "bbhilhildeEfdFD", "hhhilhildfffdFD", "iiiiliildddddDD", "lllllllldddddDD",
    "BhhilBHILeEfdFD", "HiiilHHILfffdFD", "IllllIIILddddDD", "LddddLLLLddddDD", "eefddefddeffdFD",
    "EEfddEfddfEfdFD", "fffddffddfffdFD", "dddddddddddddDD", "FFFDDFFDDFFFDFD", "DDDDDDDDDDDDDDD"};

TEST(DTypes, PromoteAsInNumPy) {
  for (std::size_t row = 0; row < kAllDTypes.size(); ++row) {
    for (std::size_t column = 0; column < kAllDTypes.size(); ++column) {
      const DType a = kAllDTypes[row], b = kAllDTypes[column];
      const DType expected = kAllDTypes.at(kLetters.find(kPromoted[row].at(column)));
      EXPECT_EQ(result_type(a, b), expected) << dtype_name(a) << " and " << dtype_name(b);
      EXPECT_EQ(add(empty({0}, a, "cpu"), empty({0}, b, "cpu")).dtype(), expected);
      EXPECT_EQ(can_cast(a, b), expected == b);
    }
  }
}

TEST(DTypes, AScalarCountsOnlyByItsKind) {
  const std::complex<double> i(0, 1);
  EXPECT_EQ(result_type(uint8, 1000), uint8);
  EXPECT_EQ(result_type(float16, 1e10), float16);
  EXPECT_EQ(result_type(bool_, true), bool_);
  EXPECT_EQ(result_type(bool_, 1), int64);
  EXPECT_EQ(result_type(uint8, 0.5), float32);
  EXPECT_EQ(result_type(int32, 0.5F), float64);
  EXPECT_EQ(result_type(float32, i), complex64);
  EXPECT_EQ(result_type(float64, i), complex128);
  EXPECT_EQ(result_type(0.5, int8, empty({}, float16, "cpu")), float16);
  EXPECT_ERROR(value, "result_type: there must be at least one dtype", result_type(1));
}

TEST(DTypes, KnowTheirLimits) {
  for (const DType dtype : kAllDTypes) {
    EXPECT_EQ(isdtype(dtype, DTypeKind::integral), is_integer(dtype));
    EXPECT_EQ(isdtype(dtype, DTypeKind::complex_floating), is_complex(dtype));
    EXPECT_EQ(isdtype(dtype, DTypeKind::numeric), dtype != bool_);
    EXPECT_EQ(isdtype(dtype, DTypeKind::signed_integer), is_integer(dtype) && lowest(dtype) < 0);
    if (is_integer(dtype)) {
      EXPECT_EQ(iinfo(dtype).min, lowest(dtype));
      EXPECT_EQ(iinfo(dtype).max, highest(dtype));
      EXPECT_EQ(iinfo(dtype).bits, 8 * dtype_size(dtype));
    } else if (dtype != bool_) {
      const FloatInfo info = finfo(dtype);
      EXPECT_EQ(info.min, lowest(dtype));
      EXPECT_EQ(info.max, highest(dtype));
      EXPECT_EQ(info.eps, spacing(dtype, 1));
      EXPECT_EQ(info.smallest_normal, spacing(dtype, 0) / spacing(dtype, 1));
    }
  }
  EXPECT_EQ(finfo(complex64).dtype, float32);
  EXPECT_EQ(finfo(complex64).bits, 32);
  EXPECT_ERROR(type, "finfo: the argument must have a float or complex dtype, not int8",
               finfo(int8));
  EXPECT_ERROR(type, "iinfo: the argument must have an integer dtype, not bool", iinfo(bool_));
}

TEST_P(Promotion, OperatorsTakeScalarsOnEitherSide) {
  const Array x = upload({{3}, int16, {-7, 2, 5}});
  const std::vector<std::pair<Array, Tensor>> cases{
      {1 + x - 2, {{3}, int16, {-8, 1, 4}}},
      {10 - x * 3, {{3}, int16, {31, 4, -5}}},
      {x / 2, {{3}, float32, {-3.5, 1, 2.5}}},
      {x * 0.5, {{3}, float32, {-3.5, 1, 2.5}}},
      {x % 3, {{3}, int16, {2, 2, 2}}},
      {-x + +x + ~x, {{3}, int16, {6, -3, -6}}},
      {((x & 6) | 1) ^ 8, {{3}, int16, {9, 11, 13}}},
      {(1 << x) + (x >> 1), {{3}, int16, {-4, 5, 34}}},
      {x > -7 && !(5 <= x), {{3}, bool_, {0, 1, 0}}},
      {x == 2 || (x != 5 && x < 0 && x >= -7), {{3}, bool_, {1, 1, 0}}},
      {pow(x, 2) + pow(2, x), {{3}, int16, {49, 8, 57}}},
      {pow(x, 2.0), {{3}, float32, {49, 4, 25}}},
      {where(x > 0, 1, 0.5), {{3}, float32, {0.5, 1, 1}}},
      {where(x > 0, 1, 1ULL << 63), {{3}, uint64, {0x1p63, 1, 1}}},
      {where(x > 0, x, 0), {{3}, int16, {0, 2, 5}}}};
  Arrays results;
  for (const auto& [result, expected] : cases) results.push_back(result);
  eval(results);
  for (const auto& [result, expected] : cases) EXPECT_TRUE(equal(result, expected));
}

TEST_P(Promotion, AssigningOperatorsKeepShapeAndDType) {
  const Array original = upload({{2}, uint8, {200, 3}});
  Array x = original;
  x += 100;
  x *= original;
  x >>= 1;
  EXPECT_TRUE(equal(x, {{2}, uint8, {48, 26}}));
  EXPECT_TRUE(equal(original, {{2}, uint8, {200, 3}}));
  EXPECT_ERROR(type, "operator/=: the result is float32, but the array holds uint8", x /= 2);
  EXPECT_ERROR(value, "operator-=: the right side does not broadcast",
               x -= zeros({2, 2}, uint8, device()));
  EXPECT_TRUE(equal(x, {{2}, uint8, {48, 26}}));
}

TEST_P(Promotion, AssigningOperatorsNarrowOnlyWithinAKind) {
  Array x = upload({{2}, uint8, {1, 2}});
  x += upload({{2}, uint16, {3, 256}});
  EXPECT_TRUE(equal(x, {{2}, uint8, {4, 2}}));
  EXPECT_ERROR(type, "the result is int16, but the array holds uint8",
               x += ones({2}, int8, device()));
}

TEST_P(Promotion, IntegersCompareExactly) {
  constexpr Number kTop = std::numeric_limits<std::int64_t>::max();
  const Array signs = upload({{3}, int64, {-1, kTop, kTop}});
  const Array sizes = upload({{3}, uint64, {highest(uint64), kTop, kTop + 1}});
  const Array bytes = upload({{3}, uint8, {0, 44, 255}});
  const Arrays results{signs < sizes, sizes == signs,
                       bytes < 300,   bytes == 300,
                       -1 >= bytes,   sizes == std::numeric_limits<std::uint64_t>::max(),
                       bytes / 256};
  eval(results);
  EXPECT_TRUE(equal(results[0], {{3}, bool_, {1, 0, 1}}));
  EXPECT_TRUE(equal(results[1], {{3}, bool_, {0, 1, 0}}));
  EXPECT_TRUE(equal(results[2], {{3}, bool_, {1, 1, 1}}));
  EXPECT_TRUE(equal(results[3], {{3}, bool_, {0, 0, 0}}));
  EXPECT_TRUE(equal(results[4], {{3}, bool_, {0, 0, 0}}));
  EXPECT_TRUE(equal(results[5], {{3}, bool_, {1, 0, 0}}));
  EXPECT_TRUE(equal(results[6], {{3}, float32, {0, 44 / 256.0, 255 / 256.0}}));
}

TEST_P(Promotion, AnOnlyElementBecomesANumber) {
  const Array x = upload({{1, 1}, float16, {2.5}});
  EXPECT_EQ(x.item<double>(), 2.5);
  EXPECT_EQ(x.item<int>(), 2);
  EXPECT_TRUE(static_cast<bool>(x));
  EXPECT_FALSE(static_cast<bool>(zeros({}, int8, device())));
  EXPECT_ERROR(value, "item: the array has 2 elements, not 1",
               zeros({2}, int8, device()).item<int>());
}

TEST_P(Promotion, RefusesBadOperands) {
  const Array x = zeros({2, 3}, uint8, device());
  EXPECT_ERROR(value, "add: 256 is out of range for uint8", x + 256);
  EXPECT_ERROR(value, "subtract: -1 is out of range for uint8", -1 - x);
  EXPECT_ERROR(value, "multiply: the shapes 2x3 and 2 do not broadcast together",
               x * zeros({2}, uint8, device()));
  EXPECT_ERROR(type, "add: an operand must be an array", add(1, 2));
  EXPECT_ERROR(type,
               "bitwise_and: x1 and x2 together must have a bool or integer dtype, not float32",
               x & 0.5);
  EXPECT_ERROR(value, "sin: x is null", sin(Array()));
  const Array column = broadcast_to(x[{0, 0}], {1LL << 28, 1});
  EXPECT_ERROR(memory, "bytes are needed", column + matrix_transpose(column));
  if (!is_cpu()) {
    EXPECT_ERROR(value, "add: x1 is on " + device().id() + ", but x2 is on cpu",
                 x + x.to_device("cpu"));
  }
}

}  // namespace
}  // namespace tercet::test
