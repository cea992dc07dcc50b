#include "tercet/scan.hpp"

#include <vector>

#include "reference/reduce.hpp"
#include "support/device_test.hpp"
#include "support/views.hpp"

namespace tercet::test {
namespace {

using enum reference::Operation;

class Scan : public DeviceTest {
 protected:
  // For data whose every partial result is exact.
  static void check(const Tensor& x, Index axis, reference::Operation operation, DType dtype) {
    const Array input = upload(x);
    const auto op = operation == add ? cumulative_sum : cumulative_prod;
    for (const bool include_initial : {false, true}) {
      const Tensor expected = reference::scan(x, axis, operation, dtype, include_initial);
      poison(expected.shape(), dtype);
      EXPECT_TRUE(equal(op(input, {axis, dtype, include_initial}), expected))
          << to_string(x.shape()) << ' ' << dtype_name(x.dtype()) << " along " << axis;
    }
  }
};
TERCET_DEVICE_SUITE(Scan);

TEST_P(Scan, RunsAlongAnAxis) {
  const Array x = upload({{2, 3}, float32, {1, 2, 3, 4, 5, 6}});
  EXPECT_TRUE(equal(cumulative_sum(x, {.axis = -1}), {{2, 3}, float32, {1, 3, 6, 4, 9, 15}}));
  EXPECT_TRUE(equal(cumulative_prod(x, {.axis = 0, .include_initial = true}),
                    {{3, 3}, float32, {1, 1, 1, 1, 2, 3, 4, 10, 18}}));
}

// Short and long runs of narrow and wide rows, to either side of a vector, a team and a chunk.
TEST_P(Scan, MatchesReferenceOnEveryKindOfShape) {
  const std::vector<Shape> shapes{
      {1, 1, 1},    {1, 2048, 1}, {1, 2049, 1},  {1, 70001, 1}, {5001, 3, 1},  {700, 8, 1},
      {300, 17, 1}, {9, 4097, 1}, {1, 9001, 3},  {333, 2, 3},   {3, 700, 7},   {2, 300, 16},
      {2, 300, 32}, {41, 5, 33},  {1, 4200, 35}, {2, 3, 4101},  {1, 131, 2051}};
  for (const Shape& shape : shapes) {
    check(random.choices(shape, float32, {-3, -1, 1, 2, 5}), 1, add, float32);
    if (product(shape) < 100000) check(random.bits(shape, int32), 1, add, int64);
  }
}

// The totals of the chunks need several chunks themselves.
TEST_P(Scan, CountsMillionsOfElements) {
  constexpr Index kLength = 4300000;
  const Array ones = broadcast_to(upload({{1}, bool_, {1}}), {kLength});
  const std::vector<std::int64_t> counts = cumulative_sum(ones).to_vector<std::int64_t>();
  Index right = 0;
  while (right < kLength && counts[right] == right + 1) ++right;
  EXPECT_EQ(right, kLength);
}

// More tiles than a GPU's group has items, so that their totals are grouped in turn.
TEST_P(Scan, SumsLongRunsExactly) {
  check(random.choices({2, 1'600'001}, float32, {-1, 1, 2}), 1, add, float32);
  check(random.bits({750'001}, int64), 0, add, int64);
}

TEST_P(Scan, IntegersWidenAndWrap) {
  for (const DType dtype : {int8, int16, int32, int64, uint8, uint16, uint32, uint64}) {
    const DType wide = lowest(dtype) < 0 ? int64 : uint64;
    const Tensor x = random.bits({2, 2100}, dtype);
    EXPECT_EQ(cumulative_sum(upload(x), {.axis = 0}).dtype(), wide);
    check(x, 1, add, wide);
    check(x, 1, add, int16);
    check(random.choices({2100, 2}, dtype, {1, 3, highest(dtype)}), 0, multiply, wide);
  }
}

// The sums are exact in float32, but not in the 16-bit floats.
TEST_P(Scan, FloatsRoundOnce) {
  for (const DType dtype : supported(kFloatDTypes)) {
    check(random.choices({2, 5000}, dtype, {1, 2, 3}), 1, add, dtype);
    check(random.choices({5000, 2}, dtype, {-1, 1}), 0, multiply, dtype);
    check(random.choices({50, 9}, dtype, {-1, 0.5, 2, 3}), 1, multiply, dtype);
  }
}

TEST_P(Scan, ProductsDoNotOverflowOnTheWay) {
  for (const DType dtype : supported(kFloatDTypes)) {
    check(Tensor::counting({5000}, dtype), 0, multiply, dtype);
    for (const Shape& shape : {Shape{1, 10000, 1}, Shape{2, 600, 35}, Shape{1, 10, 2051}}) {
      // The prefixes of the second leave the dtype's range, and come back.
      Tensor alternating(shape, dtype), halves(shape, dtype);
      for (Index at = 0; at < product(shape); ++at) {
        const Index row = at / shape[2] % shape[1];
        alternating.set(at, row % 2 == 0 ? 2 : 0.5);
        halves.set(at, (row < shape[1] / 2) == (at % shape[2] % 2 == 0) ? -2 : 0.5);
      }
      check(alternating, 1, multiply, dtype);
      check(halves, 1, multiply, dtype);
    }
  }
}

// The totals of the chunks need several chunks themselves.
TEST_P(Scan, ProductsCarryTheirExponentsAcrossChunks) {
  Tensor x({1, 17000, 32}, float32);
  for (Index at = 0; at < x.size(); ++at) x.set(at, at / 32 % 600 < 300 ? 2 : 0.5);
  check(x, 1, multiply, float32);
}

TEST_P(Scan, ScansComplexNumbers) {
  for (const DType dtype : supported(std::array{complex64, complex128})) {
    for (const Shape& shape : {Shape{2, 4500, 1}, Shape{40, 3, 1}, Shape{1, 300, 37}}) {
      // No part of a power of 2 + i is zero, so the sign of none is in doubt.
      Tensor factors = Tensor::filled(shape, dtype, 1), terms(shape, dtype);
      for (int turn = 0; turn < 16; ++turn)
        factors.set(random.integer(0, product(shape) - 1), 2, 1);
      for (Index at = 0; at < product(shape); ++at) {
        terms.set(at, random.integer(-9, 9), random.integer(-9, 9));
      }
      check(terms, 1, add, dtype);
      check(factors, 1, multiply, dtype);
    }
  }
}

TEST_P(Scan, ConvertsElementsToTheDtypeFirst) {
  const Tensor x = random.choices({3, 40}, float32, {-2.5, 0.75, 3.5});
  check(x, 1, add, int32);
  check(x, 1, add, complex64);
  check(random.bits({3, 40}, int16), 1, add, float32);
}

TEST_P(Scan, KeepsNaNInfinityAndNegativeZero) {
  const Tensor x({2, 5}, float32, {-0.0, -0.0, kInfinity, -kInfinity, 1, 2, 0, 3, kNaN, 4});
  check(x, 1, add, float32);
  check(x, 1, multiply, float32);
}

// One after another, every 1 would be lost in 2^30. Only those in its own chunk, of at most 4096,
// may be, and each of the 50 chunks may round by half the spacing of 128.
TEST_P(Scan, DoesNotLoseSmallTermsInALargeSum) {
  Tensor x = Tensor::filled({100000}, float32, 1);
  x.set(0, 0x1p30);
  const Tensor expected = reference::scan(x, 0, add, float64, false);
  const Array last = slice(cumulative_sum(upload(x)), 0, {.start = -1});
  EXPECT_TRUE(close(last, float32, {{1}, float64, {expected[x.size() - 1]}}, 4096 + 50 * 64));
}

TEST_P(Scan, TakesEmptyAndZeroDimensionalArrays) {
  check(Tensor({2, 0, 3}, float32), 1, add, float32);
  check(Tensor({2, 0, 3}, int8), 1, multiply, int64);
  check(Tensor({0, 3}, float32), 1, add, float32);
  EXPECT_TRUE(equal(cumulative_sum(upload({{}, float32, {7}})), {{1}, float32, {7}}));
}

TEST_P(Scan, TakesViews) {
  expect_same_on_views(device(), {random.bits({3, 4, 5, 37}, int32)}, {0}, [](const Arrays& x) {
    return Arrays{cumulative_sum(x[0], {.axis = 1, .include_initial = true}),
                  cumulative_prod(x[0], {.axis = 3})};
  });
}

TEST_P(Scan, IsRepeatable) {
  const Array x = upload(random.uniform({300, 1001}, float32));
  expect_repeatable(
      [&] { return Arrays{cumulative_sum(reshape(x, {-1})), cumulative_sum(x, {.axis = 0})}; });
}

TEST_P(Scan, RefusesBadArguments) {
  const Array x = zeros({2, 3}, complex64, device());
  EXPECT_ERROR(value, "cumulative_sum: axis must be given for a 2x3 array", cumulative_sum(x));
  EXPECT_ERROR(index, "axis 2 is out of range", cumulative_prod(x, {.axis = 2}));
  EXPECT_ERROR(type, "dtype must be complex for complex64 input, not float32",
               cumulative_sum(x, {.axis = 0, .dtype = float32}));
}

class Nonzero : public DeviceTest {
 protected:
  static void check(const Tensor& x, const Array& input) {
    const std::vector<Tensor> expected = reference::nonzero(x);
    poison(expected[0].shape(), int64);
    const Arrays actual = nonzero(input);
    ASSERT_EQ(actual.size(), expected.size());
    for (std::size_t axis = 0; axis < actual.size(); ++axis) {
      EXPECT_TRUE(equal(actual[axis], expected[axis])) << to_string(x.shape()) << ", axis " << axis;
    }
  }
  static void check(const Tensor& x) { check(x, upload(x)); }
};
TERCET_DEVICE_SUITE(Nonzero);

TEST_P(Nonzero, MatchesReferenceAtEveryDensity) {
  for (const Shape& shape : {Shape{1}, Shape{2048}, Shape{2049}, Shape{7, 1, 301, 53}}) {
    Tensor sparse(shape, bool_);
    for (int turn = 0; turn < 5; ++turn) sparse.set(random.integer(0, product(shape) - 1), 1);
    check(sparse);
    check(random.bits(shape, bool_));
    check(Tensor::filled(shape, bool_, 1));
    check(Tensor(shape, bool_));
  }
}

TEST_P(Nonzero, CountsNaNButNotNegativeZero) {
  check({{2, 3}, float32, {0, -0.0, kNaN, 0x1p-149, -kInfinity, 0}});
  Tensor imaginary({3}, complex64);
  imaginary.set(1, 0, 2);
  check(imaginary);
}

TEST_P(Nonzero, ListsViewsInRowMajorOrder) {
  for (const NamedView& view : views_of(random.bits({3, 5, 7}, bool_), device())) {
    SCOPED_TRACE(view.name);
    check(view.array, view.array);
  }
}

TEST_P(Nonzero, TakesEmptyArraysButNotZeroDimensionalOnes) {
  check(Tensor({2, 0}, float32));
  EXPECT_ERROR(value, "nonzero: x must have at least one dimension",
               nonzero(zeros({}, bool_, device())));
}

}  // namespace
}  // namespace tercet::test
