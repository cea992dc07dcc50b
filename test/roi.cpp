#include "reference/roi.hpp"

#include <algorithm>
#include <cstdlib>

#include "support/device_test.hpp"
#include "support/roi.hpp"
#include "support/views.hpp"

namespace tercet::test {
namespace {

Arrays run(const Array& x, const Array& rois, const RoiPoolOptions& options) {
  const RoiPoolResult result = roi_pool(x, rois, options);
  return {result.values, result.argmax};
}

class RoiPool : public DeviceTest {
 protected:
  // Also in the other layout, which the kernels read differently.
  static void check(const Tensor& x, const Tensor& rois, const RoiPoolOptions& options) {
    SCOPED_TRACE(testing::Message() << to_string(x.shape()) << ", " << dtype_name(rois.dtype())
                                    << " boxes, scale " << options.spatial_scale);
    const auto [values, argmax] =
        reference::roi_pool(x, rois, options.output_size, options.spatial_scale);
    const Array image = upload(x);
    const Array boxes = upload(rois);
    for (const DType dtype : {x.dtype(), int32}) poison(values.shape(), dtype);
    const RoiPoolResult actual = roi_pool(image, boxes, options);
    EXPECT_TRUE(equal(actual.values, values));
    EXPECT_TRUE(equal(actual.argmax, argmax.as(int32)));
    const RoiPoolResult other = roi_pool(stored_channels_last(image), boxes, options);
    EXPECT_TRUE(identical(other.values, actual.values));
    EXPECT_TRUE(identical(other.argmax, actual.argmax));
  }
};
TERCET_DEVICE_SUITE(RoiPool);

TEST_P(RoiPool, TakesTheMaximumOfEachBin) {
  const auto [values, argmax] =
      roi_pool(upload(Tensor::counting({2, 1, 4, 4}, float32)),
               upload({{1, 5}, float32, {1, 0, 0, 3, 3}}), {.output_size = 2});
  EXPECT_TRUE(equal(values, {{1, 1, 2, 2}, float32, {21, 23, 29, 31}}));
  EXPECT_TRUE(equal(argmax, {{1, 1, 2, 2}, int32, {5, 7, 13, 15}}));
}

TEST_P(RoiPool, MatchesReferenceForEveryDType) {
  for (const DType dtype : supported(kOrderedDTypes)) {
    for (const Index channels : {3, 70}) {
      const Shape shape{2, channels, 19, 23};
      check(random.bits(shape, dtype), random_rois(random, 12, shape), {.output_size = 7});
    }
  }
}

TEST_P(RoiPool, TakesBoxesInTheImagesFloatDType) {
  const Shape shape{2, 5, 19, 23};
  for (const DType dtype : supported(kFloatDTypes)) {
    check(random.uniform(shape, dtype), random_rois(random, 30, shape, 0.25, dtype),
          {.output_size = 3, .spatial_scale = 0.25});
  }
}

TEST_P(RoiPool, MatchesReferenceOnRandomGeometry) {
  const std::array dtypes{float32, float32, uint8, float16};
  for (int round = 0; round < 120 && !HasFailure(); ++round) {
    const Shape shape{random.integer(1, 3), random.pick({1, 3, 4, 5, 16, 17, 64, 70, 130}),
                      random.integer(1, 30), random.integer(1, 40)};
    const Size2 size{random.pick({1, 2, 3, 7, 8, 9, 14}), random.pick({1, 2, 3, 7, 8, 9, 17})};
    const double scale = 1 / static_cast<double>(random.pick({1, 3, 4, 16}));
    check(random.pixels(shape, dtypes[round % dtypes.size()]),
          random_rois(random, random.integer(1, 9), shape, scale),
          {.output_size = size, .spatial_scale = scale});
  }
}

TEST_P(RoiPool, MatchesReferenceOnLargeImagesAndOutputs) {
  const auto check_shape = [&](const Shape& shape, Index boxes, Size2 size) {
    check(random.uniform(shape, float32), random_rois(random, boxes, shape), {.output_size = size});
  };
  check_shape({2, 256, 25, 34}, 20, 7);
  check_shape({1, 3, 300, 410}, 8, {1, 2});
  check_shape({1, 5, 40, 50}, 3, {70, 130});
  check_shape({1, 1, 2, 3000}, 3, {1, 2500});
  check_shape({1, 70'001, 2, 2}, 2, 1);
  check_shape({70'001, 1, 2, 2}, 70'001, 1);
}

TEST_P(RoiPool, MatchesReferenceWithFewBoxesOnManyLargePlanes) {
  const Shape shape{1, 20, 90, 300};
  const Tensor boxes({3, 5}, float32, {0, 2, 3, 12, 9, 0, 280, 70, 310, 95, 0, 1, 1, 297, 88});
  for (const DType dtype : {uint8, float32}) {
    const Tensor x = random.pixels(shape, dtype);
    check(x, boxes, {.output_size = {3, 2}});
    check(x, {{2, 5}, float32, {0, 2, 3, 12, 9, 0, 280, 70, 310, 95}}, {.output_size = 7});
  }
}

TEST_P(RoiPool, FollowsMaxPoolingsRuleForTiesAndExtremes) {
  const Shape shape{1, 17, 15, 16};
  for (const DType dtype : supported(kOrderedDTypes)) {
    const Tensor boxes = random_rois(random, 10, shape);
    check(random.choices(shape, dtype, {-0.0, 0.0, -1, 0.0}), boxes, {.output_size = 4});
    check(random.choices(shape, dtype, {kNaN, kInfinity, -kInfinity, 1, 2, 3, 4, 5}), boxes,
          {.output_size = 4});
    check(Tensor::filled(shape, dtype, -kInfinity), boxes, {.output_size = 4});
  }
}

TEST_P(RoiPool, FollowsTheSameRulesOnFewLargePlanes) {
  const Shape shape{2, 3, 45, 150};
  for (const DType dtype : {uint8, float32}) {
    const Tensor boxes = random_rois(random, 15, shape);
    check(random.bits(shape, dtype), boxes, {.output_size = {3, 2}});
    check(random.choices(shape, dtype, {-0.0, 0.0, -1, 0.0}), boxes, {.output_size = 5});
    check(random.choices(shape, dtype, {kNaN, kInfinity, -kInfinity, 1, 2, 3, 4, 5}), boxes,
          {.output_size = 4});
    check(Tensor::filled(shape, dtype, -kInfinity), boxes, {.output_size = 1});
  }
  check(random.uniform({1, 2, 40, 40}, float32, 1, 2), bad_rois(), {.output_size = 2});
}

TEST_P(RoiPool, RoundsHalvesAwayFromZero) {
  const Array x = upload(Tensor::counting({1, 1, 1, 8}, float32));
  const Array rois = upload({{2, 5}, float32, {0, 1, 0, 5, 0, 0, -1, 0, 1, 0}});
  EXPECT_TRUE(equal(roi_pool(x, rois, {.output_size = {1, 3}, .spatial_scale = 0.5}).argmax,
                    {{2, 1, 1, 3}, int32, {1, 2, 3, -1, 0, 1}}));
}

TEST_P(RoiPool, LastBinOfA57PixelBoxAlsoReadsPixel57) {
  const Array x = upload(Tensor::counting({1, 1, 1, 64}, float32));
  const Array rois = upload({{1, 5}, float32, {0, 0, 0, 56, 0}});
  EXPECT_TRUE(equal(roi_pool(x, rois, {.output_size = {1, 7}}).argmax,
                    {{1, 1, 1, 7}, int32, {8, 16, 24, 32, 40, 48, 57}}));
}

TEST_P(RoiPool, BinEdgesFollowFloat32ForEveryLength) {
  constexpr Index kLongest = 400;
  Tensor rois({kLongest, 5}, float32);
  for (Index box = 0; box < kLongest; ++box) rois.set(5 * box + 3, box);
  Tensor ramps({1, 2, 1, kLongest + 2}, float32);
  for (Index at = 0; at < ramps.size(); ++at) ramps.set(at, std::abs(at - kLongest - 2));
  for (const Index bins : {3, 6, 7, 11, 13, 14}) check(ramps, rois, {.output_size = {1, bins}});
}

TEST_P(RoiPool, BadRowsArePadding) {
  const Array x = upload(random.uniform({1, 5, 6, 6}, float32, 1, 2));
  const Array rois = upload(bad_rois());
  const Shape shape{rois.shape()[0], 5, 2, 2};
  poison(shape, float32);
  const auto [values, argmax] = roi_pool(x, rois, {.output_size = 2});
  EXPECT_TRUE(equal(values, Tensor(shape, float32)));
  EXPECT_TRUE(equal(argmax, Tensor::filled(shape, int32, -1)));
}

TEST_P(RoiPool, HugeBoxesAreClippedToTheImage) {
  const Tensor x = random.uniform({1, 3, 6, 7}, float32);
  for (const Number reach : {1e6, 1e9, 1e12, 1e30}) {
    SCOPED_TRACE(reach);
    check(x, {{2, 5}, float32, {0, 0, 0, reach, reach, 0, -reach, -reach, reach, reach}},
          {.output_size = 3});
  }
}

TEST_P(RoiPool, AnImageWithNoPixelsGivesEmptyBins) {
  const Tensor rois({1, 5}, float32, {0, 0, 0, 3, 3});
  check(Tensor({0, 3, 4, 4}, float32), rois, {.output_size = 2});
  check(Tensor({1, 3, 0, 4}, float32), rois, {.output_size = 2});
  check(Tensor({1, 0, 4, 4}, float32), rois, {.output_size = 2});
}

TEST_P(RoiPool, WritesMoreThan65535Times1024Outputs) {
  // One-pixel boxes, so every bin of a channel gives the same value.
  constexpr Index kBoxes = 4100;
  constexpr Index kChannels = 256;
  constexpr Index kBins = 64;
  static_assert(kBoxes * kChannels * kBins > Index{65'535} * 1024);
  const Tensor x = random.uniform({1, kChannels, 1, 2}, uint8, 1, 100);
  const Array rois = broadcast_to(upload({{5}, float32, {0, 1, 0, 1, 0}}), {kBoxes, 5});
  const auto [values, argmax] = roi_pool(upload(x), rois, {.output_size = 8});

  const std::vector<std::uint8_t> found = values.to_vector<std::uint8_t>();
  const std::span<const std::byte> pixels = x.bytes();
  Index wrong = 0;
  for (std::size_t at = 0; at < found.size(); ++at) {
    wrong += std::byte{found[at]} == pixels[at / kBins % kChannels * 2 + 1] ? 0 : 1;
  }
  EXPECT_EQ(wrong, 0);
  EXPECT_EQ(std::ranges::count(argmax.to_vector<std::int32_t>(), 1), kBoxes * kChannels * kBins);
}

TEST_P(RoiPool, IsTheSameOnViews) {
  for (const DType dtype : {uint8, float16, float32}) {
    const Shape shape{2, 16, 9, 12};
    expect_same_on_views(device(), {random.pixels(shape, dtype), random_rois(random, 6, shape)},
                         {1},
                         [](const Arrays& in) { return run(in[0], in[1], {.output_size = 3}); });
  }
}

TEST_P(RoiPool, ReadsChannelsLastMemoryAtAnOddOffset) {
  // The one layout that reaches the kernels uncopied, and here without its usual alignment.
  for (const DType dtype : {uint8, float16, float32}) {
    expect_same_on_views(
        device(), {random.pixels({2, 9, 12, 64}, dtype), random_rois(random, 6, {2, 64, 9, 12})},
        {1}, [](const Arrays& in) {
          return run(permute_dims(in[0], {0, 3, 1, 2}), in[1], {.output_size = 3});
        });
  }
}

TEST_P(RoiPool, IsRepeatable) {
  const Shape shape{2, 70, 30, 40};
  const Array x = upload(random.choices(shape, float32, {1, 2, 3, 4, 5}));
  const Array rois = upload(random_rois(random, 60, shape));
  expect_repeatable([&] { return run(x, rois, {.output_size = 7}); });
}

TEST_P(RoiPool, RefusesBadArguments) {
  const Array x = zeros({1, 2, 4, 4}, float32, device());
  const Array rois = zeros({3, 5}, float32, device());
  EXPECT_ERROR(value, "roi_pool: x must be [N, C, H, W], but its shape is 2x4x4",
               roi_pool(reshape(x, {2, 4, 4}), rois, {.output_size = 2}));
  EXPECT_ERROR(value, "roi_pool: rois must be [K, 5], but its shape is 5x3",
               roi_pool(x, reshape(rois, {5, 3}), {.output_size = 2}));
  EXPECT_ERROR(type, "roi_pool: x must have an integer or float dtype, not bool",
               roi_pool(zeros(x.shape(), bool_, device()), rois, {.output_size = 2}));
  EXPECT_ERROR(type, "roi_pool: rois must be float32 for float32 data, not int32",
               roi_pool(x, zeros({3, 5}, int32, device()), {.output_size = 2}));
  EXPECT_ERROR(value, "roi_pool: output_size must be at least 1x1, not 2x0",
               roi_pool(x, rois, {.output_size = {2, 0}}));
  EXPECT_ERROR(value, "roi_pool: output_size is 100000x100000, past the limit",
               roi_pool(x, rois, {.output_size = 100'000}));
  for (const double scale : {0.0, -1.0, kInfinity, kNaN}) {
    EXPECT_ERROR(value, "roi_pool: spatial_scale must be positive and finite, not ",
                 roi_pool(x, rois, {.output_size = 2, .spatial_scale = scale}));
  }
  if (!is_cpu()) {
    EXPECT_ERROR(value, "roi_pool: rois is on cpu, but x is on " + device().id(),
                 roi_pool(x, rois.to_device("cpu"), {.output_size = 2}));
  }
}

}  // namespace
}  // namespace tercet::test
