#include "tercet/random.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "reference/random.hpp"
#include "support/device_test.hpp"
#include "support/process.hpp"

namespace tercet::test {
namespace {

using random::integers;
using random::normal;
using random::uniform;

constexpr std::uint64_t kSeed = 0xFEDCBA9876543210;

// Past two of the CPU's batches, and a whole number of neither blocks nor pairs.
constexpr Index kSize = 2503;

using RandomNumbers = DeviceTest;
TERCET_DEVICE_SUITE(RandomNumbers);

Scalar scalar(Number integer) {
  if (integer < 0) return static_cast<std::int64_t>(integer);
  return static_cast<std::uint64_t>(integer);
}

// Kolmogorov and Smirnov's statistic, which chance takes past 1.95 once in a thousand times.
void expect_distributed(const Tensor& sample, const std::function<double(double)>& cumulative) {
  std::vector<double> values = sample.doubles();
  std::ranges::sort(values);
  double distance = 0;
  for (std::size_t at = 0; at < values.size(); ++at) {
    distance = std::max(distance, std::abs(cumulative(values[at]) - (at + 0.5) / values.size()));
  }
  EXPECT_LT(distance * std::sqrt(values.size()), 1.95);
}

TEST(RandomReference, GivesPhiloxsKnownAnswers) {
  EXPECT_EQ(reference::philox({}, 0),
            (reference::Block{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_EQ(reference::philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822),
            (reference::Block{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

TEST_P(RandomNumbers, StreamsNeverChange) {
  const Array words = integers(
      {2}, {.high = UINT64_MAX, .endpoint = true, .seed = 0, .dtype = uint64, .device = device()});
  EXPECT_TRUE(identical(words, Tensor({2}, uint64, {0xe169c58d6627e8d5, 0x9b00dbd8bc57ac4c})));
  EXPECT_TRUE(identical(integers({4}, {.high = 1000, .seed = 0, .device = device()}),
                        Tensor({4}, int64, {399, 880, 735, 605})));
  EXPECT_TRUE(identical(uniform({2}, {.seed = 0, .device = device()}),
                        Tensor({2}, float32, {0x0.6627e8p0, 0x0.e169c5p0})));
  EXPECT_TRUE(close(normal({2}, {.seed = 0, .device = device()}), float32,
                    Tensor({2}, float64, {-0.991137, 0.924663}), 1e-5));
}

TEST_P(RandomNumbers, UniformMatchesReferenceAtEveryLength) {
  for (const DType dtype : supported(kFloatDTypes)) {
    for (const Index size : {Index{0}, Index{1}, Index{2}, Index{3}, Index{1024}, 8 * kSize + 1}) {
      SCOPED_TRACE(std::to_string(size) + " " + std::string(dtype_name(dtype)));
      Tensor expected = reference::uniform(size, dtype, kSeed).as(dtype);
      for (Index at = 0; at < size; ++at) {
        if (expected[at] == 1) expected.set(at, 1 - spacing(dtype, 0.75));
      }
      poison({size}, dtype);
      EXPECT_TRUE(identical(uniform({size}, {.seed = kSeed, .dtype = dtype, .device = device()}),
                            expected));
    }
  }
}

TEST_P(RandomNumbers, UniformScalesAsOnTheCpuAndStaysInItsInterval) {
  for (const DType dtype : supported(kFloatDTypes)) {
    const double top = highest(dtype), step = spacing(dtype, 1.5);
    const std::vector<std::array<double, 2>> intervals{
        {-3.3, 0.7}, {-0.1, 0}, {1, 1 + 3 * step}, {-top, top}, {top / 2, top}, {0.1, 0.11}};
    for (const auto [low, high] : intervals) {
      SCOPED_TRACE(std::string(dtype_name(dtype)) + " from " + std::to_string(low));
      const Tensor drawn = uniform({kSize}, {low, high, kSeed, dtype, device()});
      EXPECT_TRUE(identical(drawn, uniform({kSize}, {low, high, kSeed, dtype, "cpu"})));
      const auto [least, greatest] = std::ranges::minmax(drawn.numbers());
      EXPECT_GE(least, low);
      EXPECT_LT(greatest, high);
      EXPECT_GT(greatest - least, (Number{high} - low) / 2);
    }
  }
}

TEST_P(RandomNumbers, NormalMatchesReference) {
  for (const DType dtype : supported(kFloatDTypes)) {
    for (const Index size : {Index{1}, kSize}) {
      SCOPED_TRACE(std::to_string(size) + " " + std::string(dtype_name(dtype)));
      Tensor expected = reference::normal(size, dtype, kSeed);
      for (Index at = 0; at < size; ++at) expected.set(at, 1 + 2 * expected[at]);
      poison({size}, dtype);
      // The radius, angle, sine and products lose some 8 epsilons of a radius below 2 * 5.
      EXPECT_TRUE(close(normal({size}, {1, 2, kSeed, dtype, device()}), dtype, expected,
                        80 * working_epsilon(dtype)));
    }
  }
}

TEST_P(RandomNumbers, IntegersMatchReference) {
  struct Case {
    DType dtype;
    Number first, last;
  };
  // Ranges just under 2^24 and just over 2^63 have the most draws rejected.
  const std::vector<Case> cases{{int8, -128, 127},
                                {uint8, 7, 7},
                                {int16, -300, 20000},
                                {int32, -5, 16711931},
                                {uint32, 0, 0x1p24L - 1},
                                {uint32, 0, 0x1p24L},
                                {int32, lowest(int32), highest(int32)},
                                {int64, -3, 3},
                                {int64, -0x1p62L, 0x1p62L},
                                {int64, lowest(int64), highest(int64)},
                                {uint64, 1, highest(uint64)}};
  for (const auto [dtype, first, last] : cases) {
    SCOPED_TRACE(std::string(dtype_name(dtype)) + " to " + std::to_string(last));
    const Tensor expected = reference::integers(kSize, dtype, kSeed, first, last);
    poison({kSize}, dtype);
    EXPECT_TRUE(identical(
        integers({kSize}, {scalar(first), scalar(last), true, kSeed, dtype, device()}), expected));
    if (last == highest(uint64)) continue;
    EXPECT_TRUE(identical(
        integers({kSize}, {scalar(first), scalar(last + 1), false, kSeed, dtype, device()}),
        expected));
  }
}

TEST_P(RandomNumbers, FollowTheirDistributions) {
  const Shape shape{200, 200};
  expect_distributed(uniform(shape, {.low = -2, .high = 6, .seed = 1, .device = device()}),
                     [](double x) { return (x + 2) / 8; });
  expect_distributed(normal(shape, {.mean = 3, .stddev = 0.5, .seed = 2, .device = device()}),
                     [](double x) { return std::erfc((3 - x) / 0.5 / std::sqrt(2)) / 2; });

  // Without rejection, half of these would be multiples of three.
  const Array wide = integers(
      shape, {.high = std::uint64_t{3} << 62, .seed = 3, .dtype = uint64, .device = device()});
  expect_distributed(wide, [](double x) { return x / 0x3p62; });
  const auto multiples = std::ranges::count_if(wide.to_vector<std::uint64_t>(),
                                               [](std::uint64_t x) { return x % 3 == 0; });
  EXPECT_NEAR(multiples, 40000 / 3.0, 4 * std::sqrt(40000 * 2 / 9.0));
}

TEST_P(RandomNumbers, AreRepeatableAndTakeAnyShape) {
  const Shape shape{3, 101, 333};
  expect_repeatable([&] {
    return Arrays{uniform(shape, {.seed = 5, .device = device()}),
                  normal(shape, {.seed = 5, .device = device()}),
                  integers(shape, {.high = 10, .seed = 5, .device = device()})};
  });
  const Array all = normal(shape, {.seed = 5, .device = device()});
  EXPECT_EQ(all.shape(), shape);
  EXPECT_EQ(all.device(), device());
  EXPECT_TRUE(identical(normal({}, {.seed = 5, .device = device()}),
                        reshape(slice(reshape(all, {-1}), 0, {0, 1}), {})));
  EXPECT_EQ(integers({2, 0}, {.high = 1, .device = device()}).shape(), Shape({2, 0}));
}

TEST(RandomSeeds, AreFreshInEachCallAndEachProcess) {
  const auto draw = [] {
    return integers({}, {.high = INT64_MAX, .device = "cpu"}).to_vector<std::int64_t>()[0];
  };
  EXPECT_NE(draw(), draw());
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  expect_in_forked_child([&] {
    const std::int64_t drawn = draw();
    EXPECT_EQ(write(ends[1], &drawn, sizeof drawn), sizeof drawn);
  });
  ::close(ends[1]);
  std::int64_t from_child = 0;
  EXPECT_EQ(read(ends[0], &from_child, sizeof from_child), sizeof from_child);
  ::close(ends[0]);
  EXPECT_NE(draw(), from_child);
}

TEST(RandomArguments, HaveDefaultsInC) {
  const Scalar low = 3, high = 4;
  const Array three =
      detail::make_array(tercet_random_integers, nullptr, 0, low.raw(), high.raw(), 0, nullptr);
  EXPECT_TRUE(identical(three, Tensor({}, int64, {3})));
  const Array five = detail::make_array(tercet_random_normal, nullptr, 0, 5.0, 0.0, nullptr);
  EXPECT_TRUE(identical(five, Tensor({}, float32, {5})));
}

TEST(RandomArguments, AreChecked) {
  EXPECT_ERROR(type, "random_uniform: the result must have a float dtype, not int32",
               uniform({1}, {.dtype = int32}));
  EXPECT_ERROR(value, "high must be greater than low, 1, not 1", uniform({1}, {.low = 1}));
  EXPECT_ERROR(value, "low must be from", uniform({1}, {.low = kNaN}));
  EXPECT_ERROR(value, "high must be from -65504 to 65504, not 70000",
               uniform({1}, {.high = 7e4, .dtype = float16}));
  EXPECT_ERROR(value, "[1.001, 1.002), which holds no bfloat16 number",
               uniform({1}, {.low = 1.001, .high = 1.002, .dtype = bfloat16}));
  EXPECT_ERROR(value, "negative", uniform({-1}));
  EXPECT_ERROR(value, "random_normal: stddev must be from 0", normal({1}, {.stddev = -1}));
  EXPECT_ERROR(value, "mean must be from", normal({1}, {.mean = kInfinity}));
  EXPECT_ERROR(type, "an integer dtype, not float32", integers({1}, {.high = 2, .dtype = float32}));
  EXPECT_ERROR(type, "high must be an integer, not the float64 2.5", integers({1}, {.high = 2.5}));
  EXPECT_ERROR(value, "low must be from 0 to 255 for uint8, not -1",
               integers({1}, {.low = -1, .high = 2, .dtype = uint8}));
  EXPECT_ERROR(value, "high must be from 1 to 256 for uint8, not 0",
               integers({1}, {.dtype = uint8}));
  EXPECT_ERROR(value, "high must be from 0 to 255 for uint8, not 256",
               integers({1}, {.high = 256, .endpoint = true, .dtype = uint8}));
}

}  // namespace
}  // namespace tercet::test
