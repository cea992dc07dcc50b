#include <limits>

#include "support/device_test.hpp"

namespace tercet::test {
namespace {

using Create = DeviceTest;
TERCET_DEVICE_SUITE(Create);

TEST_P(Create, FillsEveryDTypeAndLength) {
  for (const DType dtype : supported(kAllDTypes)) {
    for (const Shape& shape : {Shape{}, Shape{0, 2}, Shape{15}, Shape{3, 11}, Shape{100'003}}) {
      poison(shape, dtype);
      EXPECT_TRUE(identical(ones(shape, dtype, device()), Tensor::filled(shape, dtype, 1)));
    }
  }
  EXPECT_TRUE(identical(full({2}, -0.0, float16, device()), {{2}, float16, {-0.0, -0.0}}));
  EXPECT_TRUE(equal(full({}, ~0ULL, uint64, device()), {{}, uint64, {highest(uint64)}}));
  EXPECT_EQ(full({}, std::complex(1.0, -2.0), {}, device()).item<std::complex<float>>(),
            std::complex(1.F, -2.F));
}

TEST_P(Create, TakesItsDTypeFromTheValueOrAnotherArray) {
  EXPECT_EQ(full({}, true, {}, device()).dtype(), bool_);
  EXPECT_EQ(full({}, 3, {}, device()).dtype(), int64);
  EXPECT_EQ(full({}, 3.0, {}, device()).dtype(), float32);
  const Array x = zeros({2, 1}, int16, device());
  EXPECT_TRUE(equal(zeros_like(x), Tensor({2, 1}, int16)));
  EXPECT_TRUE(equal(ones_like(x, {.dtype = float16}), {{2, 1}, float16, {1, 1}}));
  EXPECT_TRUE(equal(full_like(x, -2.9), {{2, 1}, int16, {-2, -2}}));
  EXPECT_EQ(empty_like(x).shape(), x.shape());
  EXPECT_EQ(empty_like(x).device(), device());
  EXPECT_EQ(ones_like(x, {.device = "cpu"}).device(), Device("cpu"));
}

TEST_P(Create, IsFloat32WithoutADType) {
  EXPECT_EQ(empty({2}, {}, device()).dtype(), float32);
  EXPECT_EQ(zeros({2}, {}, device()).dtype(), float32);
  EXPECT_EQ(ones({2}, {}, device()).dtype(), float32);
  EXPECT_EQ(eye(2, {.device = device()}).dtype(), float32);
}

TEST_P(Create, ArangeCountsExactly) {
  constexpr std::int64_t kLowest = std::numeric_limits<std::int64_t>::min();
  const auto range = [](Scalar start, Scalar stop, Scalar step, std::optional<DType> dtype = {}) {
    return arange(start, stop, {.step = step, .dtype = dtype, .device = device()});
  };
  EXPECT_TRUE(equal(arange(70'001, {.device = device()}), Tensor::counting({70'001}, int64)));
  EXPECT_TRUE(equal(range(5, -2, -3), {{3}, int64, {5, 2, -1}}));
  EXPECT_TRUE(equal(range(5, 5, 1), Tensor({0}, int64)));
  EXPECT_TRUE(equal(range(5, 4, 3), Tensor({0}, int64)));
  EXPECT_TRUE(equal(range(kLowest, ~kLowest, ~kLowest), {{3}, int64, {kLowest, -1, ~kLowest - 1}}));
  EXPECT_TRUE(equal(range(~0ULL, ~0ULL - 2, -1, uint64),
                    {{2}, uint64, {highest(uint64), highest(uint64) - 1}}));
  EXPECT_TRUE(equal(range(254, 256, 1, uint8), {{2}, uint8, {254, 255}}));
  EXPECT_TRUE(equal(range(1, 0, -0.25), {{4}, float32, {1, 0.75, 0.5, 0.25}}));
  EXPECT_TRUE(equal(range(0, 1e-30, 1e300), {{1}, float32, {0}}));
  EXPECT_ERROR(value, "is out of range for int64", range(-1, ~0ULL, 1LL << 62, float32));
  EXPECT_ERROR(value, "arange: 256 is out of range for uint8", range(0, 257, 1, uint8));
  EXPECT_ERROR(value, "arange: 299.5 is out of range for uint8", range(0, 300, 0.5, uint8));
  EXPECT_ERROR(value, "arange: step must not be 0", range(0, 1, 0));
  EXPECT_ERROR(value, "arange: start, stop and step must be finite", range(0, kNaN, 1));
  EXPECT_ERROR(value, "the limit is 2^58", range(0, 1, 1e-300));
  EXPECT_ERROR(memory, "bytes are needed", range(0, 1LL << 50, 1));
}

TEST_P(Create, LinspaceHitsBothEnds) {
  const auto space = [](Scalar start, Scalar stop, Index num, bool endpoint = true) {
    return linspace(start, stop, num, {.endpoint = endpoint, .device = device()});
  };
  Tensor expected({50}, float64);
  for (int at = 0; at < 50; ++at) expected.set(at, 0.1L + at * 0.6L / 49);
  EXPECT_TRUE(close(space(0.1, 0.7, 50), float32, expected, 1e-7));
  EXPECT_EQ(space(0.1, 0.7, 50)[-1].item<float>(), 0.7F);
  EXPECT_TRUE(equal(space(1, 0, 4, false), {{4}, float32, {1, 0.75, 0.5, 0.25}}));
  EXPECT_TRUE(equal(space(3, 9, 1), {{1}, float32, {3}}));
  EXPECT_TRUE(equal(space(3, 9, 0), Tensor({0}, float32)));
  EXPECT_EQ(space(0, std::complex(2.0, -4.0), 3)[1].item<std::complex<float>>(),
            std::complex(1.F, -2.F));
  EXPECT_ERROR(value, "linspace: num must not be negative", space(0, 1, -1));
}

TEST_P(Create, RangesMaySpanAllOfFloat64) {
  if (!device().has_float64()) GTEST_SKIP() << "no float64";
  constexpr double kUnit = 0x1p1022;
  const Tensor expected({4}, float64, {-3 * kUnit, -kUnit, kUnit, 3 * kUnit});
  EXPECT_TRUE(
      equal(linspace(-3 * kUnit, 3 * kUnit, 4, {.dtype = float64, .device = device()}), expected));
  EXPECT_TRUE(equal(
      arange(-3 * kUnit, 3.5 * kUnit, {.step = 2 * kUnit, .dtype = float64, .device = device()}),
      expected));
}

TEST_P(Create, DiagonalsAndTriangles) {
  const Tensor x = Tensor::filled({2, 3, 5}, float32, kNaN);
  for (const Index k :
       {std::numeric_limits<Index>::min(), -2L, 0L, 1L, 4L, std::numeric_limits<Index>::max()}) {
    Tensor diagonal({3, 5}, float32), lower = x, upper = x;
    for (Index at = 0; at < x.size(); ++at) {
      const Index own = at % 5 - at / 5 % 3;
      diagonal.set(at % 15, own == k ? 1 : 0);
      if (own > k) lower.set(at, 0);
      if (own < k) upper.set(at, 0);
    }
    EXPECT_TRUE(equal(eye(3, 5, {.k = k, .device = device()}), diagonal));
    EXPECT_TRUE(equal(tril(upload(x), k), lower));
    EXPECT_TRUE(equal(triu(upload(x), k), upper));
  }
  EXPECT_EQ(eye(0, {.device = device()}).shape(), (Shape{0, 0}));
  EXPECT_EQ(eye(1LL << 50, 0, {.device = device()}).size(), 0);
  EXPECT_EQ(tril(zeros({0, 1 << 20, 1 << 20}, int8, device())).size(), 0);
  EXPECT_ERROR(value, "eye: the shape -1x2 has a negative extent",
               eye(-1, 2, {.device = device()}));
  EXPECT_ERROR(value, "tril: x must be [..., M, N]", tril(zeros({3}, int8, device())));
}

TEST_P(Create, MeshgridSpansItsVectors) {
  const Array x = upload({{3}, int32, {1, 2, 3}}), y = upload({{2}, int32, {7, 8}});
  const Arrays cartesian = meshgrid({x, y}), matrix = meshgrid({x, y}, Indexing::ij);
  EXPECT_TRUE(equal(cartesian.at(0), {{2, 3}, int32, {1, 2, 3, 1, 2, 3}}));
  EXPECT_TRUE(equal(cartesian.at(1), {{2, 3}, int32, {7, 7, 7, 8, 8, 8}}));
  EXPECT_TRUE(equal(matrix.at(0), {{3, 2}, int32, {1, 1, 2, 2, 3, 3}}));
  EXPECT_EQ(meshgrid({x, y, x}).at(2).shape(), (Shape{2, 3, 3}));
  EXPECT_TRUE(meshgrid({}).empty());
  EXPECT_ERROR(value, "meshgrid: each array must be a vector", meshgrid({cartesian[0]}));
}

TEST_P(Create, RefusesAValueThatWouldBeLost) {
  EXPECT_ERROR(value, "full: -1 is out of range for uint8", full({1}, -1, uint8, device()));
  EXPECT_ERROR(value, "full: nan is out of range for int32", full({1}, kNaN, int32, device()));
  EXPECT_ERROR(type, "would drop the imaginary part",
               full({1}, std::complex(0.0, 1.0), float32, device()));
}

}  // namespace
}  // namespace tercet::test
