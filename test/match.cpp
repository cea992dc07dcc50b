#include "reference/match.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/device_test.hpp"
#include "support/views.hpp"
#include "tercet/match.hpp"

namespace tercet::test {
namespace {

constexpr Number kInfinity = std::numeric_limits<Number>::infinity();
constexpr std::array kDTypes{uint8, float32};
constexpr MatchOptions kNearest{.ratio = std::nullopt};

Arrays run(const Array& a, const Array& b, const MatchOptions& options = {}) {
  const Matches matches = match(a, b, options);
  return {matches.pairs, matches.distance};
}

class Match : public DeviceTest {
 protected:
  Tensor bytes(Index count, Index length) { return random.bits({count, length}, uint8); }

  // Copies of random rows, with every amount of noise.
  Tensor noisy_copies(const Tensor& rows, Index count) {
    const Index length = rows.extent(1);
    Tensor copies({count, length}, uint8);
    for (Index row = 0; row < count; ++row) {
      const Index source = random.integer(0, rows.extent(0) - 1), noise = random.integer(0, 200);
      for (Index at = 0; at < length; ++at) {
        const Number value = rows[source * length + at] + random.integer(-noise, noise);
        copies.set(row * length + at, std::clamp<Number>(value, 0, 255));
      }
    }
    return copies;
  }

  // For descriptors whose squared distances are exact in their dtype. Returns how many match.
  static Index check(const Tensor& a, const Tensor& b, const MatchOptions& options) {
    SCOPED_TRACE(testing::Message() << to_string(a.shape()) << " and " << to_string(b.shape())
                                    << ", " << dtype_name(a.dtype()));
    const auto [pairs, distance] = reference::match(a, b, options.ratio, options.cross_check);
    const Array queries = upload(a), candidates = upload(b);
    poison(pairs.shape(), int64);
    poison(distance.shape(), float32);
    const Matches actual = match(queries, candidates, options);
    EXPECT_TRUE(identical(actual.pairs, pairs));
    // A square past 2^24 is rounded before its root is taken, which is at most 255 sqrt(D).
    EXPECT_TRUE(close(actual.distance, float32, distance,
                      a.extent(1) > 256 ? 255 * std::sqrt(a.extent(1)) * 0x1p-24 : 0));
    return actual.size();
  }

  static Index count_matches(const Tensor& a, const Tensor& b, const MatchOptions& options = {}) {
    return match(upload(a), upload(b), options).size();
  }
};
TERCET_DEVICE_SUITE(Match);

TEST_P(Match, PairsEachQueryWithAClearlyNearestCandidate) {
  for (const DType dtype : kDTypes) {
    const auto [pairs, distance] = match(upload(Tensor({3, 2}, dtype, {103, 104, 50, 50, 0, 2})),
                                         upload(Tensor({2, 2}, dtype, {0, 0, 100, 100})));
    EXPECT_TRUE(identical(pairs, Tensor({2, 2}, int64, {0, 1, 2, 0})));
    EXPECT_TRUE(identical(distance, Tensor({2}, float32, {5, 2})));
  }
}

TEST_P(Match, AgreesWithTheReference) {
  for (const Index length : {1, 3, 16, 37, 64, 80, 128, 129, 256}) {
    const Tensor b = bytes(random.integer(200, 600), length);
    const Tensor a = noisy_copies(b, random.integer(1, 140));
    for (const DType dtype : kDTypes) {
      MatchOptions options{.ratio = random.real(0.5, 1), .cross_check = random.one_in(2)};
      if (random.one_in(3)) options.ratio.reset();
      check(a.as(dtype), b.as(dtype), options);
    }
  }
}

TEST_P(Match, TakesAnyCounts) {
  for (const Index count : {1, 2, 7, 8, 9, 17, 33, 63, 64, 65, 257}) {
    const Tensor some = bytes(count, 128), others = noisy_copies(some, 21);
    check(others, some, {});
    check(some, others, {.cross_check = true});
  }
}

TEST_P(Match, SharesOutManyCandidatesOfFewQueries) {
  const Tensor b = bytes(9000, 16);
  const Tensor a = noisy_copies(b, 12);
  for (const DType dtype : kDTypes) EXPECT_GT(check(a.as(dtype), b.as(dtype), {.ratio = 0.95}), 0);
}

// With this many queries, one task of a GPU takes more candidates than a packed key can number.
TEST_P(Match, FindsCopiesAmongManyCandidatesOfManyQueries) {
  if (!device().is_gpu()) GTEST_SKIP() << "it needs a GPU to be quick";
  const Tensor b = bytes(20011, 128);
  const Array candidates = upload(b);
  const Matches matches = match(slice(candidates, 0, {.step = -1}), candidates);
  Tensor expected({b.extent(0), 2}, int64);
  for (Index row = 0; row < b.extent(0); ++row) {
    expected.set(2 * row, row);
    expected.set(2 * row + 1, b.extent(0) - 1 - row);
  }
  EXPECT_TRUE(identical(matches.pairs, expected));
  EXPECT_TRUE(identical(matches.distance, Tensor({b.extent(0)}, float32)));
}

TEST_P(Match, GivesATieToTheLowerIndex) {
  for (const DType dtype : kDTypes) {
    const Tensor a = random.choices({70, 4}, dtype, {0, 1, 2});
    const Tensor b = random.choices({1500, 4}, dtype, {0, 1, 2});
    EXPECT_EQ(check(a, b, kNearest), 70);
    EXPECT_LT(check(a, b, {.ratio = std::nullopt, .cross_check = true}), 70);
    EXPECT_EQ(check(a, b, {.ratio = 1}), 0);
  }
}

TEST_P(Match, RefusesATieInTheRatioTest) {
  for (const DType dtype : kDTypes) {
    for (const int tenths : {3, 6, 7, 8, 9}) {
      const Tensor a({1, 1}, dtype), b({2, 1}, dtype, {Number(7 * tenths), 70});
      EXPECT_EQ(count_matches(a, b, {.ratio = tenths / 10.0}), 0) << tenths;
      EXPECT_EQ(count_matches(a, b, {.ratio = tenths / 10.0 + 1e-8}), 1) << tenths;
    }
  }
}

TEST_P(Match, TestsTheRatioOfFloatsOfAnySize) {
  const Tensor a({1, 1}, float32);
  for (const Number unit : {0x1p-60, 1.0, 0x1p60}) {
    EXPECT_EQ(count_matches(a, Tensor({2, 1}, float32, {4 * unit, 5 * unit})), 0);
    EXPECT_EQ(count_matches(a, Tensor({2, 1}, float32, {3.99999 * unit, 5 * unit})), 1);
  }
  EXPECT_EQ(count_matches(a, Tensor({2, 1}, float32, {0x1p-60, 0x1p60}), {.ratio = 1e-9}), 1);
}

TEST_P(Match, KeepsTheGreatestDistancesExact) {
  for (const Index length : {128, 32768}) {
    const Tensor black({1, length}, uint8), white = Tensor::filled({1, length}, uint8, 255);
    Tensor whites = Tensor::filled({3, length}, uint8, 255), blacks({3, length}, uint8);
    whites.set(2 * length - 1, 254);
    blacks.set(2 * length - 1, 1);
    EXPECT_EQ(check(black, whites, {.ratio = 1}), 1);
    EXPECT_EQ(check(white, blacks, {.ratio = 1}), 1);
    EXPECT_EQ(check(white, whites, {}), 0);
  }
}

TEST_P(Match, SumsFloatsInTheOrderOfTheirElements) {
  constexpr Index kLength = 150;
  const Tensor a = random.uniform({40, kLength}, float32);
  const Tensor b = random.uniform({90, kLength}, float32);
  const Matches matches = match(upload(a), upload(b), kNearest);
  const Tensor pairs = matches.pairs;
  ASSERT_TRUE(identical(pairs, reference::match(a, b, std::nullopt, false).pairs));
  Tensor expected({40}, float32);
  for (Index row = 0; row < 40; ++row) {
    const auto other = static_cast<Index>(pairs[2 * row + 1]);
    float sum = 0;
    for (Index at = 0; at < kLength; ++at) {
      const auto difference = static_cast<float>(a[row * kLength + at] - b[other * kLength + at]);
      sum = std::fma(difference, difference, sum);
    }
    expected.set(row, std::sqrt(sum));
  }
  EXPECT_TRUE(identical(matches.distance, expected));
}

TEST_P(Match, PassesOverRowsThatAreNotFinite) {
  const Tensor a({4, 1}, float32, {kNaN, 1, -kInfinity, 9});
  const Tensor b({5, 1}, float32, {-kNaN, -kInfinity, 0, kNaN, 10});
  for (const bool cross_check : {false, true}) {
    EXPECT_EQ(check(a, b, {.cross_check = cross_check}), 2);
    EXPECT_EQ(check(a, b, {.ratio = std::nullopt, .cross_check = cross_check}), 2);
  }
  EXPECT_EQ(check(a, Tensor::filled({3, 1}, float32, kNaN), kNearest), 0);
}

TEST_P(Match, TakesALoneCandidateAndNoneOfNone) {
  for (const DType dtype : kDTypes) {
    const Tensor some = bytes(5, 128).as(dtype), none({0, 128}, dtype);
    EXPECT_EQ(check(some, bytes(1, 128).as(dtype), {}), 5);
    EXPECT_EQ(check(some, none, {}), 0);
    EXPECT_EQ(check(none, some, {.cross_check = true}), 0);
  }
}

TEST_P(Match, TakesViews) {
  for (const Index length : {32, 21}) {
    const Tensor b = bytes(30, length), a = noisy_copies(b, 20);
    for (const DType dtype : kDTypes) {
      expect_same_on_views(device(), {a.as(dtype), b.as(dtype)}, {0},
                           [](const Arrays& inputs) { return run(inputs[0], inputs[1]); });
    }
  }
}

TEST_P(Match, IsRepeatable) {
  const Array a = upload(random.uniform({150, 32}, float32));
  const Array b = upload(random.uniform({3000, 32}, float32));
  expect_repeatable([&] { return run(a, b, {.ratio = 0.98, .cross_check = true}); });
}

TEST_P(Match, RefusesBadArguments) {
  const auto rows = [](const Shape& shape, DType dtype = uint8) {
    return upload(Tensor(shape, dtype));
  };
  const Array good = rows({3, 8});
  EXPECT_ERROR(value, "match: descriptors_a must be [N, D]", match(rows({8}), good));
  EXPECT_ERROR(value, "descriptors_b must be [N, 8]", match(good, rows({3, 9})));
  EXPECT_ERROR(type, "must be uint8 or float32, not int8", match(good, rows({3, 8}, int8)));
  EXPECT_ERROR(type, "descriptors_b is float32, but", match(good, rows({3, 8}, float32)));
  EXPECT_ERROR(value, "from 1 to 32768 elements of uint8, not 0; sift with descriptors=False",
               match(rows({3, 0}), good));
  EXPECT_ERROR(value, "not 32769", match(rows({1, 32769}), good));
  EXPECT_ERROR(value, "past the limit", match(broadcast_to(rows({1, 8}), {1 << 30, 8}), good));
  for (const double ratio : {0.0, -0.8, 1.01, double{NAN}}) {
    EXPECT_ERROR(value, "ratio must be above 0 and at most 1", match(good, good, {.ratio = ratio}));
  }
  if (is_cpu()) return;
  EXPECT_ERROR(value, "is on cpu", match(good, Tensor({3, 8}, uint8).on("cpu")));
}

}  // namespace
}  // namespace tercet::test
