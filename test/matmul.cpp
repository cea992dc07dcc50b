#include "tercet/matmul.hpp"

#include <array>
#include <latch>
#include <numeric>
#include <thread>

#include "reference/matmul.hpp"
#include "support/device_test.hpp"
#include "support/process.hpp"
#include "support/products.hpp"
#include "support/threads.hpp"
#include "support/views.hpp"

namespace tercet::test {
namespace {

const auto kNumericDTypes = std::span(kAllDTypes).subspan(1);

Array transposed(const Array& x) {
  Shape axes(x.ndim());
  std::iota(axes.begin(), axes.end(), 0);
  std::swap(axes[x.ndim() - 2], axes[x.ndim() - 1]);
  return permute_dims(x, axes);
}

// The same values, with dense columns instead of dense rows.
Array by_columns(const Array& x) { return transposed(ascontiguousarray(transposed(x))); }

class Products : public DeviceTest {
 protected:
  Tensor factors(const Shape& shape, DType dtype = float32) {
    return exact_factors(random, shape, dtype);
  }

  static Array blank(const Shape& shape, DType dtype = float32) {
    return zeros(shape, dtype, device());
  }
};

class Matmul : public Products {
 protected:
  static void check(const Array& a, const Array& b) {
    SCOPED_TRACE(to_string(a.shape()) + " by " + to_string(b.shape()) + ", strides " +
                 to_string(a.strides()) + " and " + to_string(b.strides()));
    const Tensor expected = reference::matmul(a, b);
    poison(expected.shape(), a.dtype());
    EXPECT_TRUE(is_rounded_from(matmul(a, b), a.dtype(), expected));
  }

  void check(const Shape& a, const Shape& b, DType dtype = float32) {
    check(upload(factors(a, dtype)), upload(factors(b, dtype)));
  }

  // For products too large to repeat: (a b) v has to be a (b v), exactly.
  void check_with_a_vector(const Tensor& a, const Tensor& b, const Tensor& result) {
    const DType wide = is_complex(a.dtype()) ? complex128 : float64;
    const Tensor v = random.choices({b.extent(-1), 1}, wide, {-7, -3, -1, 2, 5, 11});
    ASSERT_EQ(result.dtype(), a.dtype());
    EXPECT_TRUE(is_rounded_from(reference::matmul(result, v), wide,
                                reference::matmul(a, reference::matmul(b, v))));
  }
};
TERCET_DEVICE_SUITE(Matmul);

TEST_P(Matmul, MultipliesRowsByColumns) {
  const Array a = upload({{2, 3}, float32, {1, 2, 3, 4, 5, 6}});
  const Array b = upload({{3, 2}, float32, {1, 0, 0, 1, 10, 100}});
  const Array v = upload({{3}, float32, {1, 10, 100}});
  EXPECT_TRUE(equal(matmul(a, b), {{2, 2}, float32, {31, 302, 64, 605}}));
  EXPECT_TRUE(equal(matmul(a, v), {{2}, float32, {321, 654}}));
  EXPECT_TRUE(equal(matmul(v, b), {{2}, float32, {1001, 10010}}));
  EXPECT_TRUE(equal(matmul(v, v), {{}, float32, {10101}}));
}

TEST_P(Matmul, TakesEveryNumericDType) {
  for (const DType dtype : supported(kNumericDTypes)) {
    SCOPED_TRACE(dtype_name(dtype));
    check({2, 67, 101}, {101, 70}, dtype);
    check({50, 3, 4}, {50, 4, 2}, dtype);
    check({37, 150}, {150}, dtype);
    check({50}, {50, 77}, dtype);
  }
}

TEST_P(Matmul, MatchesReferenceOnRandomShapesAndOrders) {
  for (const DType dtype : {float32, int32, float16, complex64}) {
    for (int round = 0; round < 40 && !HasFailure(); ++round) {
      const auto extent = [&] { return random.integer(1, random.pick({1, 4, 9, 20, 70, 140})); };
      const Index batch = random.pick({1, 1, 3}), depth = extent();
      const Array a = upload(factors({batch, extent(), depth}, dtype));
      const Array b = upload(factors({batch, depth, extent()}, dtype));
      check(random.one_in(2) ? a : by_columns(a), random.one_in(2) ? b : by_columns(b));
    }
  }
}

TEST_P(Matmul, SpansSeveralBlocksEachWay) {
  for (const DType dtype : {float32, int32, complex64}) check({290, 19}, {19, 530}, dtype);
}

// Enough tiles that a GPU takes its large ones, with rows that wide loads can and cannot take.
TEST_P(Matmul, FillsLargeTilesInEveryOrder) {
  for (const Index side : {132, 131}) {
    const Tensor a = factors({32, side, side - 112}), b = factors({32, side - 112, side});
    const Array x = upload(a), y = upload(b);
    const Tensor result = matmul(x, y);
    check_with_a_vector(a, b, result);
    EXPECT_TRUE(is_rounded_from(matmul(by_columns(x), by_columns(y)), float32, result));
  }
}

TEST_P(Matmul, MultipliesSquaresOf32And1024) {
  check({32, 32}, {32, 32});
  const Tensor a = factors({1024, 1024}), b = factors({1024, 1024});
  check_with_a_vector(a, b, matmul(upload(a), upload(b)));
}

// These are large enough for CLBlast, which takes many seconds to compile each dtype on a CPU.
TEST_P(Matmul, MultipliesLargeWideViewsFromManyThreadsAtOnce) {
  constexpr std::array kDTypes{float64, complex64, complex128};
  for (const DType dtype : supported(std::span(kDTypes).first(device().is_gpu() ? 3 : 1))) {
    const Array a = slice(upload(factors({2, 513, 520}, dtype)), -1, {3, 518});
    const Array b = by_columns(upload(factors({2, 515, 512}, dtype)));
    std::array<Array, 3> results;
    {
      std::vector<std::jthread> threads;
      threads.reserve(results.size());
      for (Array& result : results) {
        threads.emplace_back([&] { EXPECT_NO_THROW(result = matmul(a, b)); });
      }
    }
    check_with_a_vector(a, b, results[0]);
    for (const Array& result : results) EXPECT_TRUE(identical(result, results[0]));
  }
}

TEST_P(Matmul, SumsLongProductsInSlices) {
  for (const DType dtype : {float32, int8, float16, complex64}) {
    check({70'001}, {70'001}, dtype);
    check({3, 20'000}, {20'000, 3}, dtype);
    check({2, 1500}, {2, 1500, 40}, dtype);
    check({1500}, {1500, 70}, dtype);
    check({2, 18, 900}, {2, 900, 21}, dtype);
  }
}

TEST_P(Matmul, TakesManyTinyMatrices) {
  for (const Index side : {1, 2, 3, 4, 6, 7, 16, 17}) check({701, side, side}, {701, side, side});
  check({3000, 3, 3}, {3000, 3, 1});
  check({3000, 3}, {3, 3});
  check({40, 1}, {1, 50});
}

TEST_P(Matmul, BroadcastsBatches) {
  for (const Index side : {1, 3, 20}) {
    const Index rows = side, depth = side + 1, columns = side + 2;
    check({2, 3, rows, depth}, {depth, columns});
    check({rows, depth}, {2, 3, depth, columns});
    check({2, 1, rows, depth}, {3, depth, columns});
    check({4, 1, 2, rows, depth}, {1, 3, 2, depth, columns});
    check({2, 1, 2, 1, 2, 1, rows, depth}, {2, 1, 2, 1, 2, depth, columns});
    check({2, 3, rows, depth}, {depth});
    check({depth}, {2, 3, depth, columns});
    check({rows, depth}, {25, depth, 1});
    check({19, 1, 2, 1, depth}, {21, 2, depth, 1});
  }
}

TEST_P(Matmul, TakesAnyView) {
  const Op op = [](const Arrays& in) { return Arrays{matmul(in[0], in[1])}; };
  for (const DType dtype : {float32, int32}) {
    expect_same_on_views(device(), {factors({3, 20, 24}, dtype), factors({3, 24, 28}, dtype)},
                         {0, 1}, op);
    expect_same_on_views(device(), {factors({30, 2, 24}, dtype), factors({30, 24, 3}, dtype)},
                         {0, 1}, op);
    expect_same_on_views(device(), {factors({40, 50}, dtype), factors({50}, dtype)}, {0}, op);
  }
}

TEST_P(Matmul, ReadsPaddedTransposedAndBroadcastViewsInPlace) {
  expect_with_variable("TERCET_MEMORY_CACHE_MB", "0", [] {
    const Array padded = slice(blank({2000, 2100}), 1, {4, 2004});
    const Array thin = blank({3, 2000, 20});
    const Index before = memory_info(device()).in_use;
    matmul(padded, thin);
    matmul(broadcast_to(transposed(padded), {3, 2000, 2000}), thin);
    EXPECT_LT(memory_info(device()).peak - before, padded.size() * 4) << "that is one copy";
  });
}

TEST_P(Matmul, PromotesItsOperands) {
  struct Case {
    DType a, b, result;
  };
  for (const auto [a, b, result] :
       {Case{int8, uint8, int16}, Case{uint8, float32, float32}, Case{float16, bfloat16, float32},
        Case{float32, complex64, complex64}}) {
    const Tensor x = factors({3, 1, 19, 20}, a), y = factors({2, 20, 21}, b);
    const Array repeated = broadcast_to(upload(x), {3, 2, 19, 20});
    EXPECT_TRUE(is_rounded_from(matmul(repeated, upload(y)), result,
                                reference::matmul(x.as(result), y.as(result))));
  }
}

TEST_P(Matmul, KeepsEveryBitOfFloat32) {
  const Tensor a = random.uniform({256, 256}, float32);
  Tensor identity({256, 256}, float32);
  for (Index at = 0; at < 256; ++at) identity.set(at * 257, 1);
  EXPECT_TRUE(equal(matmul(upload(a), upload(identity)), a));
}

TEST_P(Matmul, StaysWithinTheRoundingOfItsSums) {
  constexpr Index kDepth = 200;
  for (const DType dtype : supported(kFloatDTypes)) {
    for (const Index rows : {1, 40}) {
      const Tensor a = random.uniform({rows, kDepth}, dtype),
                   b = random.uniform({kDepth, 30}, dtype);
      // Each step rounds a partial sum, and those of these numbers stay below 32.
      EXPECT_TRUE(close(matmul(upload(a), upload(b)), dtype, reference::matmul(a, b),
                        kDepth * 16 * working_epsilon(dtype)));
    }
  }
}

// In their own dtype, these sums would stop growing at 2048 or 256.
TEST_P(Matmul, Sums16BitFloatsInFloat32) {
  for (const DType dtype : {float16, bfloat16}) {
    for (const Index rows : {1, 20}) {
      const Array ones = upload(Tensor::filled({rows, 6144}, dtype, 1));
      EXPECT_TRUE(equal(matmul(ones, transposed(ones)), Tensor::filled({rows, rows}, dtype, 6144)));
    }
  }
}

TEST_P(Matmul, KeepsNaNAndInfinityInTheirRowsAndColumns) {
  for (const DType dtype : {float32, float16}) {
    for (const Index side : {3, 37}) {
      Tensor a = factors({side, side}, dtype), b = factors({side, side}, dtype);
      a.set(0, kNaN);
      a.set(side * side - 1, kInfinity);
      b.set(side + 1, -kInfinity);
      check(upload(a), upload(b));
      check(upload(a), slice(upload(b), 1, {.stop = 1}));
    }
  }
  const Array large = upload(Tensor::filled({20, 20}, float16, 100));
  EXPECT_TRUE(equal(matmul(large, large), Tensor::filled({20, 20}, float16, kInfinity)));
}

TEST_P(Matmul, GivesZerosForEmptySumsAndNothingForEmptyExtents) {
  check({30, 0}, {0, 40});
  check({0}, {0}, int8);
  check({0, 3}, {3, 4});
  check({2, 3}, {3, 0});
  check({0, 2, 3}, {1, 3, 4});
}

// None of these goes to OpenBLAS, whose bits may depend on the thread count.
TEST_P(Matmul, HasTheSameBitsOnEveryRun) {
  const Array a = upload(random.uniform({300, 2000}, bfloat16));
  const Array b = upload(random.uniform({300, 2000}, float32));
  const Array flat = reshape(b, {-1}), column = reshape(slice(b, 1, {.stop = 1}), {-1});
  expect_repeatable(
      [&] { return Arrays{matmul(a, transposed(a)), matmul(flat, flat), matmul(column, b)}; });
}

TEST_P(Matmul, EightThreadsMakeTheirFirstProductsAtOnce) {
  expect_with_variable("OMP_NUM_THREADS", "2", [this] {
    constexpr int kThreads = 8;
    const Tensor a = factors({150, 200}), b = factors({200, 170});
    const Tensor expected = reference::matmul(a, b);
    const Array x = upload(a), y = upload(b);
    std::latch start(kThreads);
    std::vector<std::jthread> threads(kThreads);
    for (int thread = 0; thread < kThreads; ++thread) {
      threads[thread] = std::jthread([&, thread] {
        const StreamScope scope(thread % 2 == 0 ? Stream(device()) : current_stream(device()));
        start.arrive_and_wait();
        for (int round = 0; round < 4; ++round) {
          EXPECT_TRUE(is_rounded_from(matmul(x, y), float32, expected));
        }
      });
    }
  });
}

TEST_P(Matmul, WorksInAForkedChildOnTheCpu) {
  if (!is_cpu()) GTEST_SKIP() << "other devices are an error there";
  const ThreadCountScope threads(4);
  const Array x = upload(factors({400, 400}));
  const Tensor expected = matmul(x, x);
  EXPECT_EQ(omp_get_max_threads(), 4);
  const auto repeat = [&] { EXPECT_TRUE(is_rounded_from(matmul(x, x), float32, expected)); };
  expect_in_forked_child(repeat);
  repeat();
}

// This is what OpenBLAS picks on a processor that it does not know.
TEST_P(Matmul, WorksWhereOpenBlasFallsBack) {
  if (!is_cpu()) GTEST_SKIP() << "only the CPU uses OpenBLAS";
  expect_with_variable("OPENBLAS_CORETYPE", "Prescott", [this] {
    for (const DType dtype : {float32, float64, complex64, complex128}) {
      const Array a = upload(factors({140, 101}, dtype)), b = upload(factors({101, 270}, dtype));
      check(a, b);
      check(by_columns(a), by_columns(b));
    }
  });
}

TEST_P(Matmul, RefusesBadArguments) {
  EXPECT_ERROR(value, "matmul: x1 must have at least 1 dimension", matmul(blank({}), blank({2})));
  EXPECT_ERROR(value, "x2 must have at least 1 dimension", matmul(blank({2}), blank({})));
  EXPECT_ERROR(value, "axis 1 of x1 (2x3) and axis 0 of x2 (4x5) are summed together",
               matmul(blank({2, 3}), blank({4, 5})));
  EXPECT_ERROR(value, "have 1 and 3 elements", matmul(blank({1}), blank({3})));
  EXPECT_ERROR(value, "the batches of x1 (2x1x3) and x2 (4x3x1) must broadcast, but are 2 and 4",
               matmul(blank({2, 1, 3}), blank({4, 3, 1})));
  EXPECT_ERROR(type, "x2 must have an integer, float or complex dtype, not bool",
               matmul(blank({2}), blank({2}, bool_)));
  EXPECT_ERROR(value, "x1 is null", matmul({}, blank({2})));
  const Array tall = broadcast_to(blank({1, 1}), {Index{1} << 40, 1});
  EXPECT_ERROR(value, "too large", matmul(tall, transposed(tall)));
  if (is_cpu()) return;
  EXPECT_ERROR(value, "x2 is on cpu", matmul(blank({2}), zeros({2}, float32, "cpu")));
}

class Vecdot : public Products {
 protected:
  void check(const char* formula, const Shape& a_shape, const Shape& b_shape, Index axis,
             DType dtype) {
    SCOPED_TRACE(to_string(a_shape) + " by " + to_string(b_shape));
    const Tensor a = factors(a_shape, dtype), b = factors(b_shape, dtype);
    const Tensor expected = reference::einsum(formula, reference::conjugate(a), b);
    poison(expected.shape(), dtype);
    EXPECT_TRUE(is_rounded_from(vecdot(upload(a), upload(b), {.axis = axis}), dtype, expected));
  }
};
TERCET_DEVICE_SUITE(Vecdot);

TEST_P(Vecdot, ConjugatesItsFirstOperand) {
  using Complex = std::complex<float>;
  const Array a = asarray({Complex(0, 1), Complex(2, 0)}, {2}, device());
  const Array b = asarray({Complex(3, 0), Complex(0, 5)}, {2}, device());
  EXPECT_EQ(vecdot(a, b).to_vector<Complex>(), std::vector{Complex(0, 7)});
  EXPECT_EQ(vecdot(b, a).to_vector<Complex>(), std::vector{Complex(0, -7)});
  EXPECT_EQ(vecdot(upload({{2}, float32, {1, 2}}), b).to_vector<Complex>(),
            std::vector{Complex(3, 10)});
}

TEST_P(Vecdot, TakesManyShortAndFewLongVectorsAlongAnyAxis) {
  for (const DType dtype : {float32, int8, float16, complex64}) {
    for (const Index length : {0, 1, 3, 16, 33, 130}) {
      check("ik,ik->i", {1100, length}, {1100, length}, -1, dtype);
      check("ki,ki->i", {length, 1100}, {length, 1100}, 0, dtype);
    }
    check("ik,ik->i", {3, 40'000}, {3, 40'000}, 1, dtype);
    check("ki,ki->i", {40'000, 3}, {40'000, 3}, -2, dtype);
    check("ikj,ikj->ij", {3, 600, 35}, {3, 600, 35}, -2, dtype);
  }
}

TEST_P(Vecdot, BroadcastsTheOtherAxes) {
  for (const DType dtype : {float32, complex64}) {
    check("ik,k->i", {30, 20}, {20}, -1, dtype);
    check("ijk,jk->ij", {30, 1, 20}, {25, 20}, -1, dtype);
    check("kj,ikj->ij", {20, 1}, {30, 20, 25}, -2, dtype);
    check("abcdefgk,abcdefgk->abcdefg", {2, 1, 2, 1, 2, 1, 2, 3}, {1, 2, 1, 2, 1, 2, 1, 3}, -1,
          dtype);
    check("ik,ik->i", {0, 4}, {1, 4}, -1, dtype);
  }
}

TEST_P(Vecdot, TakesAnyView) {
  expect_same_on_views(device(), {factors({4, 19, 40}, int32), factors({4, 19, 40}, int32)}, {0, 1},
                       [](const Arrays& in) {
                         return Arrays{vecdot(in[0], in[1]), vecdot(in[0], in[1], {.axis = -2})};
                       });
}

// One running sum in float32 would stop at 2^24.
TEST_P(Vecdot, CountsPastTheLastWholeFloat32) {
  constexpr Index kLength = 20 << 20;
  const Array ones = broadcast_to(upload({{}, float32, {1}}), {kLength});
  EXPECT_TRUE(equal(vecdot(ones, ones), {{}, float32, {kLength}}));
}

TEST_P(Vecdot, RefusesBadArguments) {
  EXPECT_ERROR(value, "vecdot: x1 must have at least 1 dimension", vecdot(blank({}), blank({2})));
  EXPECT_ERROR(value, "axis 1 of x1 (2x3) and axis 0 of x2 (1)", vecdot(blank({2, 3}), blank({1})));
  EXPECT_ERROR(index, "axis must be from -1 to -1 for x1 (3x3) and x2 (3), not 0",
               vecdot(blank({3, 3}), blank({3}), {.axis = 0}));
  EXPECT_ERROR(index, "axis must be from -2 to 1", vecdot(blank({3, 3}), blank({3, 3}), {-3}));
  EXPECT_ERROR(value, "must broadcast", vecdot(blank({2, 3}), blank({4, 3})));
  EXPECT_ERROR(type, "x1 must have", vecdot(blank({2}, bool_), blank({2})));
}

class Tensordot : public Products {
 protected:
  void check(const char* formula, const Shape& a_shape, const Shape& b_shape,
             const TensordotOptions& options) {
    SCOPED_TRACE(formula);
    for (const DType dtype : {int32, complex64}) {
      const Tensor a = factors(a_shape, dtype), b = factors(b_shape, dtype);
      EXPECT_TRUE(is_rounded_from(tensordot(upload(a), upload(b), options), dtype,
                                  reference::einsum(formula, a, b)));
    }
  }
};
TERCET_DEVICE_SUITE(Tensordot);

TEST_P(Tensordot, SumsOverACountOfAxes) {
  check("ikl,klj->ij", {20, 4, 5}, {4, 5, 30}, {});
  check("hik,kj->hij", {2, 3, 4}, {4, 5}, {.axes = 1});
  check("klm,klm->", {2, 3, 4}, {2, 3, 4}, {.axes = 3});
  check("hi,j->hij", {2, 3}, {4}, {.axes = 0});
  check(",j->j", {}, {4}, {.axes = 0});
  check(",->", {}, {}, {.axes = 0});
}

TEST_P(Tensordot, SumsOverListedAxes) {
  check("kil,ljk->ij", {4, 20, 5}, {5, 30, 4}, {.axes = {{0, 2}, {2, 0}}});
  check("kil,ljk->ij", {4, 20, 5}, {5, 30, 4}, {.axes = {{-1, -3}, {0, -1}}});
  check("khi,jk->hij", {4, 2, 3}, {5, 4}, {.axes = {{0}, {1}}});
  check("i,j->ij", {2}, {3}, {.axes = {{}, {}}});
  check("ik,kj->ij", {2, 0}, {0, 3}, {.axes = {{1}, {0}}});
  check("ik,kj->ij", {0, 2}, {2, 3}, {.axes = {{1}, {0}}});
}

TEST_P(Tensordot, TakesAnyView) {
  expect_same_on_views(device(), {factors({18, 5, 6}, int32), factors({5, 6, 19}, int32)}, {0},
                       [](const Arrays& in) { return Arrays{tensordot(in[0], in[1])}; });
}

TEST_P(Tensordot, RefusesBadArguments) {
  const Array x = blank({2, 3}), deep = blank({1, 1, 1, 1, 1});
  EXPECT_ERROR(value, "tensordot: axes must be from 0 to 2", tensordot(x, x, {.axes = 3}));
  EXPECT_ERROR(value, "not -1", tensordot(x, x, {.axes = -1}));
  EXPECT_ERROR(value, "axis 1 of x1 (2x3) and axis 0 of x2 (2x3)", tensordot(x, x, {.axes = 1}));
  EXPECT_ERROR(value, "not 2 and 1", tensordot(x, x, {.axes = {{0, 1}, {0}}}));
  EXPECT_ERROR(value, "given twice", tensordot(x, x, {.axes = {{0, -2}, {0, 1}}}));
  EXPECT_ERROR(index, "axis 2 is out of range", tensordot(x, x, {.axes = {{0}, {2}}}));
  EXPECT_ERROR(value, "at most 8 dimensions", tensordot(deep, deep, {.axes = 0}));

  tercet_tensordot_options one_list = detail::defaults(tercet_tensordot_options_init);
  one_list.x2_axes = {nullptr, 0};
  EXPECT_ERROR(value, "give both x1_axes and x2_axes",
               detail::make_array(tercet_tensordot, x.handle(), x.handle(), &one_list));
}

}  // namespace
}  // namespace tercet::test
