#include "tercet/reduce.hpp"

#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "reference/reduce.hpp"
#include "support/device_test.hpp"
#include "support/views.hpp"

namespace tercet::test {
namespace {

template <class Options>
concept TakesAList = requires { Options{0, 1}; };

// A list of axes, or a size, must not be taken for the first two options.
static_assert(!TakesAList<ReduceOptions> && !TakesAList<VarOptions> && !TakesAList<ArgmaxOptions>);
static_assert(!TakesAList<UnwrapOptions> && !TakesAList<UnfoldOptions>);
static_assert(!TakesAList<MaxPoolOptions> && !TakesAList<AvgPoolOptions>);
static_assert(!TakesAList<RoiPoolOptions> && !TakesAList<RoiAlignOptions>);

using enum reference::Extreme;
using enum reference::Operation;

// For axis 1: short and long runs of narrow and wide rows, to either side of a vector, a team and
// a chunk.
std::vector<Shape> kinds_of_shape() {
  return {{1, 1, 1},    {1, 32768, 1}, {1, 70001, 1}, {5001, 3, 1}, {700, 9, 1},   {300, 17, 1},
          {99, 100, 1}, {3, 33001, 1}, {1, 23001, 3}, {333, 2, 3},  {3, 700, 7},   {2, 4100, 12},
          {41, 5, 33},  {1, 300, 256}, {2, 260, 257}, {2, 3, 4101}, {1, 131, 2052}};
}

// One for each kernel, for tests that take every dtype.
std::vector<Shape> few_shapes() { return {{2, 2100, 17}, {50, 3, 1}}; }

std::string describe(const Tensor& x, const Shape& axes) {
  return to_string(x.shape()) + ' ' + std::string(dtype_name(x.dtype())) + " over " +
         testing::PrintToString(axes);
}

class Reduce : public DeviceTest {
 protected:
  // For data whose every partial result is exact.
  static void check_fold(const Tensor& x, const Shape& axes, reference::Operation operation,
                         DType dtype) {
    const Array input = upload(x);
    const Tensor expected = reference::fold(x, axes, operation, dtype);
    poison(expected.shape(), dtype);
    EXPECT_TRUE(
        equal((operation == add ? sum : prod)(input, {.axis = axes, .dtype = dtype}), expected))
        << describe(x, axes);
  }

  static void check_extremes(const Tensor& x) {
    SCOPED_TRACE(describe(x, {1}));
    const Array input = upload(x);
    EXPECT_TRUE(equal(min(input, {.axis = 1}), reference::extremes(x, {1}, least)));
    EXPECT_TRUE(equal(max(input, {.axis = 1}), reference::extremes(x, {1}, greatest)));
    EXPECT_TRUE(equal(argmin(input, {.axis = 1}), reference::extreme_positions(x, {1}, least)));
    EXPECT_TRUE(equal(argmax(input, {.axis = 1}), reference::extreme_positions(x, {1}, greatest)));
  }

  // A deviation and its square round three times, and the sum of squares about as often as a tree
  // has levels. `scale` is at least the variance.
  static void check_variance(const Tensor& x, const Shape& axes, DType dtype, double scale) {
    EXPECT_TRUE(close(var(upload(x), {.axis = axes}), dtype, reference::variance(x, axes, 0),
                      20 * working_epsilon(dtype) * scale))
        << describe(x, axes);
  }

  Tensor small_complex(const Shape& shape, DType dtype) {
    Tensor x(shape, dtype);
    for (Index at = 0, size = x.size(); at < size; ++at) {
      x.set(at, random.integer(-9, 9), random.integer(-9, 9));
    }
    return x;
  }
};
TERCET_DEVICE_SUITE(Reduce);

TEST_P(Reduce, TakesAxesAndKeepsDimensions) {
  const Array x = upload(Tensor::counting({2, 3, 2}, float32));
  EXPECT_TRUE(equal(sum(x), {{}, float32, {66}}));
  EXPECT_TRUE(
      equal(sum(x, {.axis = {0, -1}, .keepdims = true}), {{1, 3, 1}, float32, {14, 22, 30}}));
  EXPECT_TRUE(equal(sum(x, {.axis = Shape{}}), x));
  EXPECT_TRUE(equal(mean(x, {.axis = 1}), {{2, 2}, float32, {2, 3, 8, 9}}));
  EXPECT_TRUE(equal(var(x, {.axis = 1, .correction = 1}), Tensor::filled({2, 2}, float32, 4)));
  EXPECT_TRUE(equal(std(x, {.axis = 0}), Tensor::filled({3, 2}, float32, 3)));
  EXPECT_TRUE(equal(argmax(x, {.keepdims = true}), {{1, 1, 1}, int64, {11}}));
}

TEST_P(Reduce, MatchesReferenceOnEveryKindOfShape) {
  for (const Shape& shape : kinds_of_shape()) {
    const Tensor x = random.choices(shape, float32, {-3, -1, 1, 2, 5});
    check_fold(x, {1}, add, float32);
    check_variance(x, {1}, float32, 16);
    check_extremes(random.uniform(shape, float32));
  }
}

TEST_P(Reduce, MatchesReferenceOnEverySetOfAxes) {
  for (const Shape& shape : {Shape{3, 2, 1, 4, 5}, Shape{17, 3, 20, 1, 2}}) {
    const Tensor x = random.choices(shape, float32, {-3, -1, 1, 2, 5});
    for (int set = 0; set < 32; ++set) {
      Shape axes;
      for (int axis = 0; axis < 5; ++axis) {
        if ((set >> axis & 1) != 0) axes.push_back(axis);
      }
      check_fold(x, axes, add, float32);
      check_variance(x, axes, float32, 16);
      EXPECT_TRUE(equal(min(upload(x), {.axis = axes}), reference::extremes(x, axes, least)));
    }
  }
  check_fold(random.choices({1, 40000}, float32, {1, 2}), {1}, add, float32);
  check_fold(random.choices({2, 3, 40000}, float32, {1, 2}), {0, 2}, add, float32);
}

TEST_P(Reduce, IntegersWidenAndWrap) {
  for (const DType dtype : {bool_, int8, int16, int32, int64, uint8, uint16, uint32, uint64}) {
    const DType wide = dtype == bool_ || lowest(dtype) < 0 ? int64 : uint64;
    for (const Shape& shape : few_shapes()) {
      const Tensor x = random.bits(shape, dtype);
      EXPECT_EQ(sum(upload(x)).dtype(), wide);
      check_fold(x, {1}, add, wide);
      check_fold(x, {1}, add, int8);
      check_fold(random.choices(shape, dtype, {1, 3, highest(dtype)}), {1}, multiply, wide);
    }
  }
}

// The sums are exact in float32, but not in the 16-bit floats.
TEST_P(Reduce, FloatsRoundOnce) {
  for (const DType dtype : supported(kFloatDTypes)) {
    check_fold(random.choices({2, 2100, 17}, dtype, {1, 2, 3}), {1}, add, dtype);
    check_fold(random.choices({2, 2100, 17}, dtype, {-1, 1}), {1}, multiply, dtype);
    check_fold(random.choices({50, 9}, dtype, {-1, 0.5, 2, 3}), {1}, multiply, dtype);
  }
  const Array large = upload(Tensor::filled({100}, float16, 60000));
  EXPECT_TRUE(equal(sum(large), {{}, float16, {kInfinity}}));
  EXPECT_TRUE(equal(sum(large, {.dtype = float32}), {{}, float32, {6e6}}));
  EXPECT_TRUE(equal(mean(large), {{}, float16, {60000}}));
}

TEST_P(Reduce, ProductsDoNotOverflowOnTheWay) {
  EXPECT_TRUE(equal(prod(upload(Tensor::counting({60}, float32))), {{}, float32, {0}}));
  for (const DType dtype : supported(kFloatDTypes)) {
    check_fold(Tensor::counting({1000}, dtype), {0}, multiply, dtype);
    for (const Shape& shape : {Shape{1, 10000, 1}, Shape{1, 70000, 1}, Shape{2, 2100, 17}}) {
      Tensor alternating(shape, dtype), halves(shape, dtype);
      for (Index at = 0; at < product(shape); ++at) {
        const Index row = at / shape[2] % shape[1];
        alternating.set(at, row % 2 == 0 ? 2 : 0.5);
        halves.set(at, row < shape[1] / 2 ? 0x1p-12 : -0x1p12);
      }
      for (const Tensor& x : {alternating, halves}) {
        EXPECT_TRUE(
            equal(prod(upload(x), {.axis = 1}), Tensor::filled({shape[0], shape[2]}, dtype, 1)))
            << describe(x, {1});
      }
    }
  }
}

// Unless they are renormalised, the mantissas alone overflow. Each multiplication rounds once.
TEST_P(Reduce, ProductsKeepTheirMantissasInRange) {
  const Tensor x = Tensor::filled({20000}, float32, 0.9999F);
  const Tensor expected = reference::fold(x, {0}, multiply, float64);
  EXPECT_TRUE(close(prod(upload(x)), float32, expected, 20000 * working_epsilon(float32) * 0.14));
}

TEST_P(Reduce, ProductsReachBothEndsOfTheRange) {
  for (const DType dtype : supported(std::array{float32, float64})) {
    const Number tiny = std::ldexp(1.0L, dtype == float32 ? -149 : -1074);
    const Number huge = std::ldexp(1.0L, dtype == float32 ? 127 : 1023);
    const Tensor x = random.choices(
        {4000, 3}, dtype, {tiny, -3 * tiny, huge, -1.5 * huge, 0.5, 3, 0, -0.0, kInfinity, kNaN});
    check_fold(x, {1}, multiply, dtype);
  }
}

TEST_P(Reduce, ProductsConvertElementsToTheDtypeFirst) {
  for (const DType element : supported(std::array{int8, int64, float16, float32, float64})) {
    for (const DType dtype : supported(std::array{float16, float32, float64})) {
      check_fold(random.choices({20, 5}, element, {-1, 2, 3}), {1}, multiply, dtype);
    }
  }
}

TEST_P(Reduce, ConvertsElementsToTheDtypeFirst) {
  const Tensor x = random.choices({3, 40}, float32, {-2.5, 0.75, 2049});
  for (const DType dtype : supported(std::array{int32, float16, float64, complex64})) {
    check_fold(x, {1}, add, dtype);
  }
  check_fold(random.choices({3, 40}, int32, {-7, 9}), {1}, add, float32);
  check_fold(random.choices({3, 40}, uint32, {0x1p31, 0}), {1}, add, float32);
}

TEST_P(Reduce, ReducesComplexNumbers) {
  for (const DType dtype : supported(std::array{complex64, complex128})) {
    for (const Shape& shape : {Shape{2, 2048, 17}, Shape{3, 64, 1}, Shape{50, 2, 1}}) {
      const Tensor x = small_complex(shape, dtype);
      check_fold(x, {1}, add, dtype);
      EXPECT_TRUE(equal(mean(upload(x), {.axis = 1}), reference::mean(x, {1}, dtype)));
      check_variance(x, {1}, dtype == complex64 ? float32 : float64, 162);

      // No part of a power of 2 + i is zero, so the sign of none is in doubt.
      Tensor factors = Tensor::filled(shape, dtype, 1);
      for (int turn = 0; turn < 16; ++turn) factors.set(random.integer(0, x.size() - 1), 2, 1);
      check_fold(factors, {1}, multiply, dtype);
    }
  }
}

TEST_P(Reduce, GivesMeansAndVariancesInAFloatDtype) {
  for (const DType dtype : supported(kOrderedDTypes)) {
    const DType wide = dtype_size(dtype) <= 2 ? float32 : float64;
    const DType floating = is_integer(dtype) ? wide : dtype;
    if (supported({&floating, 1}).empty()) continue;
    const Tensor x = random.choices({5, 64, 3}, dtype, {-100, -1, 2, 7, 200});
    EXPECT_TRUE(equal(mean(upload(x), {.axis = 1}), reference::mean(x, {1}, floating)))
        << describe(x, {1});
    check_variance(x, {1}, floating, 150 * 150);
  }
}

// Added one after another, these would stop counting at 2^21.
TEST_P(Reduce, SumsStayAccurateOverMillionsOfElements) {
  constexpr Index kCount = 3 << 23;
  const Array x = ascontiguousarray(broadcast_to(upload({{}, float32, {0.1}}), {kCount}));
  const double total = kCount * double{0.1F};
  // No chain has more than 256 additions, and addition k errs by k / 512 epsilons of its total.
  const double tolerance = 64 * working_epsilon(float32) * total;
  EXPECT_TRUE(close(sum(x), float32, {{}, float64, {total}}, tolerance));
  EXPECT_TRUE(close(sum(reshape(x, {-1, 3}), {.axis = 0}), float32,
                    Tensor::filled({3}, float64, total / 3), tolerance / 3));
}

// The mean is not a float32, whose values here are 1/16 apart.
TEST_P(Reduce, VarianceIsStableUnderALargeMean) {
  check_variance(random.uniform({100000}, float32, 1e6 - 1, 1e6 + 1), {0}, float32, 1);
  check_variance(random.uniform({30, 50}, float32, 1e6 - 1, 1e6 + 1), {1}, float32, 1);
  EXPECT_TRUE(equal(std(upload(Tensor::filled({1000}, float32, 1e6))), {{}, float32, {0}}));

  // The first eighth, which gives the center, is as far from the mean as it can be.
  Tensor step = Tensor::filled({1 << 17}, float32, 1e6);
  for (Index at = 0; at < 1 << 14; ++at) step.set(at, 1e6 + 1);
  check_variance(step, {0}, float32, 1);
}

TEST_P(Reduce, VarianceOfEqualElementsIsZero) {
  for (const DType dtype : supported(std::array{float32, float64, complex64})) {
    const DType real = dtype == float64 ? float64 : float32;
    for (const Number value : {0.1L, 1e27L, 1e30L, -highest(real)}) {
      for (const Index length : {3, 1000, 70001}) {
        Tensor x({length}, dtype);
        for (Index at = 0; at < length; ++at) x.set(at, value, is_complex(dtype) ? -value : 0);
        EXPECT_TRUE(equal(var(upload(x)), {{}, real, {0}})) << describe(x, {0}) << ' ' << value;
        EXPECT_TRUE(equal(std(upload(x)), {{}, real, {0}})) << describe(x, {0}) << ' ' << value;
      }
    }
  }
}

TEST_P(Reduce, VarianceOverflowsToInfinity) {
  for (const DType dtype : supported(std::array{float32, float64, complex64})) {
    const DType real = dtype == float64 ? float64 : float32;
    for (const Number value : {highest(real) / 1e8, highest(real)}) {
      for (const Index length : {3, 1000, 70001}) {
        Tensor x = random.choices({length}, dtype, {value, -value, value / 3});
        x.set(0, value);
        x.set(1, -value);
        EXPECT_TRUE(equal(var(upload(x)), {{}, real, {kInfinity}})) << describe(x, {0});
        x.set(length - 1, kInfinity);
        EXPECT_TRUE(equal(var(upload(x)), {{}, real, {kNaN}})) << describe(x, {0});
      }
    }
  }
}

TEST_P(Reduce, FindsExtremesOfEveryDtype) {
  std::vector<DType> dtypes = supported(kOrderedDTypes);
  dtypes.push_back(bool_);
  for (const DType dtype : dtypes) {
    const Number low = lowest(dtype), high = highest(dtype);
    check_extremes(random.uniform({1, 2100, 17}, dtype, low / 2, high / 2));
    check_extremes(random.bits({40, 9, 2}, dtype));
    check_extremes(random.choices({200, 9, 1}, dtype, {low, low, low, low, low, low, high}));
    check_extremes(random.choices({200, 9, 1}, dtype, {low, high, high, high, high, high, high}));
  }
}

TEST_P(Reduce, OrdersNaNInfinityAndZeros) {
  for (const DType dtype : supported(kFloatDTypes)) {
    check_extremes(random.choices({300, 3, 1}, dtype, {kNaN, -kNaN, kInfinity, -kInfinity, 0, 1}));
    check_extremes(random.choices({100, 3, 1}, dtype, {0, -0.0}));
  }
  Tensor x = random.uniform({1, 70000, 1}, float32);
  for (const Index at : {40000, 40001, 69999}) x.set(at, kNaN);
  check_extremes(x);
}

TEST_P(Reduce, ArithmeticKeepsNaNInfinityAndNegativeZero) {
  for (const Index length : {3, 20}) {
    const Tensor x =
        random.choices({200, length}, float32, {-0.0, -0.0, 0, 2, kInfinity, -kInfinity, kNaN});
    check_fold(x, {1}, add, float32);
    check_fold(x, {1}, multiply, float32);
    check_variance(x, {1}, float32, 1);
    check_fold(Tensor::filled({2, length}, float32, -0.0), {1}, add, float32);
  }
}

TEST_P(Reduce, CountsNonzeroElementsOfEveryDtype) {
  for (const DType dtype : supported(kAllDTypes)) {
    SCOPED_TRACE(dtype_name(dtype));
    Tensor x = random.choices({4, 3000, 12}, dtype, {0, -0.0, 1, kNaN, lowest(dtype)});
    for (Index at = 0; at < 3000; ++at) {
      x.set(12 * at, -0.0, -0.0);
      x.set(12 * at + 1, is_complex(dtype) ? 0 : 1, 1);
    }
    const Tensor counts = reference::fold(x.as(bool_), {1}, add, int64);
    Tensor is_full(counts.shape(), bool_);
    for (Index at = 0; at < counts.size(); ++at) is_full.set(at, counts[at] == 3000 ? 1 : 0);
    const Array input = upload(x);
    EXPECT_TRUE(equal(count_nonzero(input, {.axis = 1}), counts));
    EXPECT_TRUE(equal(any(input, {.axis = 1}), counts.as(bool_)));
    EXPECT_TRUE(equal(all(input, {.axis = 1}), is_full));
  }
}

TEST_P(Reduce, NoElementsGiveTheIdentity) {
  const Array x = zeros({2, 0}, float32, device());
  const auto both = [](DType dtype, Number value) { return Tensor::filled({2}, dtype, value); };
  EXPECT_TRUE(equal(sum(x, {.axis = 1}), both(float32, 0)));
  EXPECT_TRUE(equal(prod(x, {.axis = 1, .dtype = int8}), both(int8, 1)));
  EXPECT_TRUE(equal(mean(x, {.axis = 1}), both(float32, kNaN)));
  EXPECT_TRUE(equal(var(x, {.axis = 1}), both(float32, kNaN)));
  EXPECT_TRUE(equal(any(x, {.axis = 1}), both(bool_, 0)));
  EXPECT_TRUE(equal(all(x, {.axis = 1}), both(bool_, 1)));
  EXPECT_TRUE(equal(count_nonzero(x, {.axis = 1}), both(int64, 0)));
  EXPECT_TRUE(equal(max(x, {.axis = 0}), Tensor({0}, float32)));
  EXPECT_ERROR(value, "max: x is 2x0, but each axis that is reduced needs", max(x, {.axis = 1}));
  EXPECT_ERROR(value, "argmin: x is 2x0", argmin(x));
}

TEST_P(Reduce, TakesZeroDimensionalArrays) {
  const Array x = upload({{}, float32, {7}});
  for (const Array& result : {sum(x), prod(x), mean(x), min(x)}) EXPECT_TRUE(equal(result, x));
  EXPECT_TRUE(equal(argmax(x), {{}, int64, {0}}));
  EXPECT_TRUE(equal(var(x), {{}, float32, {0}}));
  EXPECT_TRUE(equal(var(x, {.correction = 1}), {{}, float32, {kNaN}}));
}

// The order of a sum follows the order of memory, so the data is such that sums are exact.
TEST_P(Reduce, TakesViews) {
  const Tensor data = random.choices({3, 4, 8, 32}, float32, {-3, -1, 1, 2, 5});
  expect_same_on_views(device(), {data}, {0}, [](const Arrays& x) {
    return Arrays{sum(x[0], {.axis = {1, 3}}), mean(x[0], {.axis = 2, .keepdims = true}),
                  var(x[0], {.axis = 1}), max(x[0], {.axis = 3}), argmin(x[0], {.axis = 2})};
  });
  expect_same_on_views(device(), {data}, {},
                       [](const Arrays& x) { return Arrays{sum(x[0]), argmax(x[0])}; });
}

// Planes to either side of a vector, a band and a chunk, and channels of a vector and a strip.
TEST_P(Reduce, MeansOfPlanesHaveTheSameBitsInEveryLayout) {
  const auto means = [](const Arrays& x) { return Arrays{mean(x[0], {.axis = {-2, -1}})}; };
  for (const Shape& shape : {Shape{2, 3, 70, 131}, Shape{2, 37, 7, 7}, Shape{1, 70, 2, 3},
                             Shape{1, 2051, 3, 11}, Shape{1, 20, 17, 33}, Shape{3, 5, 1, 1}}) {
    for (const DType dtype : supported(std::array{float16, float32, float64})) {
      SCOPED_TRACE(to_string(shape) + ' ' + std::string(dtype_name(dtype)));
      const Tensor exact = random.choices(shape, dtype, {-3, -1, 1, 2, 5});
      // The sums are exact, and a division may be off by 2.5 units on OpenCL.
      EXPECT_TRUE(close(means({upload(exact)})[0], dtype, reference::mean(exact, {2, 3}, float64),
                        5 * 0x1p-21));
      expect_same_on_views(device(), {random.uniform(shape, dtype)}, {0}, means);
    }
  }
}

TEST_P(Reduce, IsRepeatableAtAnyAlignment) {
  const Tensor data = random.uniform({600, 500}, float32);
  const auto reductions = [](const Array& x) {
    return Arrays{sum(x), sum(x, {.axis = 0}), var(x, {.axis = 1})};
  };
  const Array x = upload(data);
  expect_repeatable([&] { return reductions(x); });
  const Arrays aligned = reductions(x), shifted = reductions(views_of(data, device())[0].array);
  for (std::size_t at = 0; at < aligned.size(); ++at) {
    EXPECT_TRUE(identical(shifted[at], aligned[at]));
  }
}

TEST_P(Reduce, NeitherCopiesNorWidensATransposedMatrix) {
  const Array x = permute_dims(zeros({1000, 2000}, uint8, device()), {1, 0});
  empty_cache(device());
  const Arrays results{sum(x), sum(x, {.axis = 0}), var(x, {.axis = 1}), argmax(x, {.axis = 0})};
  EXPECT_LT(memory_info(device()).cached, x.size() / 2);
}

TEST_P(Reduce, RefusesBadArguments) {
  const Array x = zeros({2, 3}, complex64, device());
  EXPECT_ERROR(index, "sum: axis 2 is out of range for 2 dimensions", sum(x, {.axis = 2}));
  EXPECT_ERROR(value, "axis 1 is given twice", mean(x, {.axis = {1, -1}}));
  EXPECT_ERROR(type, "dtype must be complex for complex64 input", sum(x, {.dtype = float32}));
  EXPECT_ERROR(type, "dtype must be integer, float or complex, not bool",
               prod(x, {.dtype = bool_}));
  EXPECT_ERROR(type, "min: x must have a bool, integer or float dtype, not complex64", min(x));
  EXPECT_ERROR(type, "argmax: x must have", argmax(x));
  EXPECT_ERROR(value, "std: correction must be finite, not nan", std(x, {.correction = kNaN}));
}

}  // namespace
}  // namespace tercet::test
