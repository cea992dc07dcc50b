#include "reference/roi_align.hpp"

#include "support/device_test.hpp"
#include "support/roi.hpp"
#include "support/threads.hpp"
#include "support/views.hpp"

namespace tercet::test {
namespace {

class RoiAlign : public DeviceTest {
 protected:
  // Also in the other layout, which the kernels read differently.
  static void check(const Tensor& x, const Tensor& rois, const RoiAlignOptions& options) {
    SCOPED_TRACE(testing::Message()
                 << to_string(x.shape()) << " " << dtype_name(x.dtype()) << ", ratio "
                 << options.sampling_ratio << ", aligned " << options.aligned);
    const Tensor expected = reference::roi_align(x, rois, options);
    const Array image = upload(x), boxes = upload(rois);
    poison(expected.shape(), x.dtype());
    const Array actual = roi_align(image, boxes, options);
    // A position is a few roundings off, and a step of one pixel changes twice the amplitude.
    const double tolerance = 8 * working_epsilon(x.dtype()) * pixel_amplitude(x.dtype()) *
                             static_cast<double>(x.extent(2) + x.extent(3));
    EXPECT_TRUE(close(actual, x.dtype(), expected, tolerance));
    EXPECT_TRUE(equal(roi_align(stored_channels_last(image), boxes, options), actual));
  }

  void check_shape(const Shape& shape, Index boxes, const RoiAlignOptions& options) {
    check(random.uniform(shape, float32), random_rois(random, boxes, shape, options.spatial_scale),
          options);
  }
};
TERCET_DEVICE_SUITE(RoiAlign);

TEST_P(RoiAlign, AveragesBilinearSamples) {
  const Array x = upload(Tensor::counting({2, 1, 4, 4}, float32));
  EXPECT_TRUE(equal(
      roi_align(x, upload({{1, 5}, float32, {1, 0, 0, 4, 4}}), {.output_size = 2, .aligned = true}),
      {{1, 1, 2, 2}, float32, {18.5, 20.5, 26.5, 28.5}}));
}

TEST_P(RoiAlign, OnlyUnalignedModeStretchesASmallBox) {
  const Array x = upload(Tensor::counting({1, 1, 1, 8}, float32));
  const Array rois = upload({{1, 5}, float32, {0, 2, 0, 2.5, 1}});
  EXPECT_TRUE(equal(roi_align(x, rois, {.output_size = {1, 2}, .aligned = true}),
                    {{1, 1, 1, 2}, float32, {1.625, 1.875}}));
  EXPECT_TRUE(
      equal(roi_align(x, rois, {.output_size = {1, 2}}), {{1, 1, 1, 2}, float32, {2.25, 2.75}}));
}

TEST_P(RoiAlign, SamplesUpToOnePixelOutsideReadTheEdge) {
  const Array x = upload({{1, 1, 1, 2}, float32, {3, 5}});
  const Array rois = upload({{1, 5}, float32, {0, -2.5, 0, 3.5, 1}});
  EXPECT_TRUE(equal(roi_align(x, rois, {.output_size = {1, 6}}),
                    {{1, 1, 1, 6}, float32, {0, 3, 3, 5, 5, 0}}));
}

TEST_P(RoiAlign, MatchesReferenceForEveryDType) {
  const Shape shape{2, 68, 19, 23};
  for (const DType dtype : supported(kPixelDTypes)) {
    const Tensor x = random.pixels(shape, dtype);
    check(x, random_rois(random, 12, shape),
          {.output_size = 7, .spatial_scale = 1, .sampling_ratio = 2, .aligned = true});
    if (dtype != uint8)
      check(x, random_rois(random, 12, shape, 0.25, dtype),
            {.output_size = 7, .spatial_scale = 0.25, .sampling_ratio = 2});
  }
}

TEST_P(RoiAlign, MatchesReferenceOnRandomGeometry) {
  for (int round = 0; round < 120 && !HasFailure(); ++round) {
    const Shape shape{random.integer(1, 3), random.pick({1, 3, 4, 7, 8, 17, 64, 70}),
                      random.integer(1, 30), random.integer(1, 40)};
    const Size2 size{random.pick({1, 2, 3, 7, 8, 14}), random.pick({1, 2, 3, 7, 9, 17})};
    check_shape(shape, random.integer(1, 5),
                {.output_size = size,
                 .spatial_scale = 1 / static_cast<double>(random.pick({1, 3, 16})),
                 .sampling_ratio = random.pick({-1, 0, 1, 2, 2, 3, shape[1] < 8 ? 11 : 2}),
                 .aligned = random.one_in(2)});
  }
}

TEST_P(RoiAlign, MatchesReferenceOnLargeImagesAndOutputs) {
  check_shape({2, 300, 25, 34}, 10,
              {.output_size = 7, .spatial_scale = 1, .sampling_ratio = 2, .aligned = true});
  check_shape({1, 3, 300, 410}, 6, {.output_size = {2, 3}});
  check_shape({1, 8, 300, 410}, 6,
              {.output_size = {2, 3}, .spatial_scale = 1, .sampling_ratio = 20, .aligned = true});
  check_shape({1, 5, 40, 50}, 3, {.output_size = {70, 130}});
  check_shape({1, 1, 2, 3000}, 3, {.output_size = {1, 2500}});
  check_shape({1, 70'001, 2, 2}, 2, {.output_size = 1});
  check_shape({3, 1, 2, 2}, is_cpu() || device().is_gpu() ? 70'001 : 500,
              {.output_size = 1, .spatial_scale = 1, .sampling_ratio = 1});
}

TEST_P(RoiAlign, MatchesReferenceWithFewBoxesOnManyLargePlanes) {
  const Tensor boxes({3, 5}, float32, {0, 2, 3, 12, 9, 0, 280, 70, 310, 95, 0, 1, 1, 297, 88});
  for (const DType dtype : {uint8, float32}) {
    check(random.pixels({1, 36, 90, 300}, dtype), boxes,
          {.output_size = 7, .spatial_scale = 1, .sampling_ratio = 2, .aligned = true});
  }
}

// Two CPU threads share the taps of some hundred boxes, and each lists its own of thousands.
TEST_P(RoiAlign, MatchesReferenceWithManyBoxesOnManyChannels) {
  const ThreadCountScope threads(2);
  for (const Index boxes : {301, 5001}) {
    check_shape({3, 70, 9, 11}, boxes, {.output_size = 2, .sampling_ratio = 1});
  }
}

TEST_P(RoiAlign, BadRowsArePadding) {
  const Tensor rois = bad_rois();
  const Shape shape{rois.extent(0), 5, 2, 2};
  const Array x = upload(Tensor::filled({1, 5, 6, 6}, float32, kNaN));
  for (const Index ratio : {-1, 2, 100}) {
    poison(shape, float32);
    EXPECT_TRUE(equal(
        roi_align(x, upload(rois), {.output_size = 2, .spatial_scale = 1, .sampling_ratio = ratio}),
        Tensor(shape, float32)));
  }
}

TEST_P(RoiAlign, AHugeBoxCostsNoMoreThanTheImage) {
  // The samples are a pixel apart, and 8 of each row of 7 pixels read it: those from -1 to 7.
  const Array x = upload(Tensor::filled({1, 1, 1, 7}, float32, 1));
  for (const Number reach : {1e3, 1e9, 1e30}) {
    const Array rois =
        upload({{2, 5}, float32, {0, -4, 0, reach - 4, 1, 0, -reach / 2, 0, reach / 2, 1}});
    const auto mean = static_cast<double>(8 / reach);
    EXPECT_TRUE(close(roi_align(x, rois, {.output_size = 1}), float32,
                      Tensor::filled({2, 1, 1, 1}, float64, mean), 1e-6 * mean));
  }
  const Array widest = upload({{1, 5}, float32, {0, -3e38, -3e38, 3e38, 3e38}});
  EXPECT_TRUE(equal(roi_align(x, widest, {.output_size = 2}), Tensor({1, 1, 2, 2}, float32)));
}

TEST_P(RoiAlign, AHugeSamplingRatioGivesTheMeanOverTheBin) {
  // The mean of a ramp is its value in the middle. The last two boxes are inverted and empty.
  const Array x = upload(Tensor::counting({1, 1, 1, 9}, float32));
  const Array rois = upload({{3, 5}, float32, {0, 1, 0, 8, 1, 0, 8, 0, 1, 1, 0, 3, 0, 3, 1}});
  for (const Index ratio : {Index{9}, Index{1'000'000'000}, Index{1} << 62}) {
    EXPECT_TRUE(close(
        roi_align(
            x, rois,
            {.output_size = {1, 2}, .spatial_scale = 1, .sampling_ratio = ratio, .aligned = true}),
        float32, {{3, 1, 1, 2}, float64, {2.25, 5.75, 5.75, 2.25, 2.5, 2.5}}, 1e-5));
  }
}

TEST_P(RoiAlign, ANaNReachesOnlyTheBinsThatWeighIt) {
  Tensor x = Tensor::counting({1, 1, 1, 4}, float32);
  x.set(2, kNaN);
  const Array rois = upload({{1, 5}, float32, {0, 0, 0, 4, 1}});
  EXPECT_TRUE(equal(
      roi_align(upload(x), rois,
                {.output_size = {1, 4}, .spatial_scale = 1, .sampling_ratio = 1, .aligned = true}),
      x));
}

TEST_P(RoiAlign, AnImageWithNoPixelsGivesZeros) {
  const Array rois = upload({{1, 5}, float32, {0, 0, 0, 3, 3}});
  for (const Shape& shape : {Shape{0, 3, 4, 4}, Shape{1, 3, 0, 4}, Shape{1, 0, 4, 4}}) {
    EXPECT_TRUE(equal(roi_align(zeros(shape, float32, device()), rois, {.output_size = 2}),
                      Tensor({1, shape[1], 2, 2}, float32)));
  }
}

TEST_P(RoiAlign, IsTheSameOnViews) {
  const Tensor rois = random_rois(random, 6, {2, 16, 9, 12});
  expect_same_on_views(
      device(), {random.pixels({2, 16, 9, 12}, float32), rois}, {1},
      [](const Arrays& in) { return Arrays{roi_align(in[0], in[1], {.output_size = 3})}; });
  expect_same_on_views(
      device(), {random.pixels({2, 9, 12, 16}, float32), rois}, {1}, [](const Arrays& in) {
        return Arrays{roi_align(permute_dims(in[0], {0, 3, 1, 2}), in[1], {.output_size = 3})};
      });
}

TEST_P(RoiAlign, IsRepeatable) {
  const Shape shape{2, 70, 30, 40};
  const Array x = upload(random.uniform(shape, float32));
  const Array many = upload(random_rois(random, 60, shape)), one = slice(many, 0, {0, 1});
  expect_repeatable([&] {
    return Arrays{roi_align(x, many, {.output_size = 7}), roi_align(x, one, {.output_size = 20})};
  });
}

TEST_P(RoiAlign, RefusesBadArguments) {
  const Array x = zeros({1, 2, 4, 4}, float32, device()), rois = zeros({3, 5}, float32, device());
  EXPECT_ERROR(value, "roi_align: x must be [N, C, H, W], but its shape is 2x4x4",
               roi_align(reshape(x, {2, 4, 4}), rois, {.output_size = 2}));
  EXPECT_ERROR(type, "roi_align: x must have a float dtype or uint8, not int32",
               roi_align(zeros(x.shape(), int32, device()), rois, {.output_size = 2}));
  EXPECT_ERROR(value, "roi_align: output_size must be at least 1x1, not 0x0",
               roi_align(x, rois, {}));
  EXPECT_ERROR(value, "roi_align: spatial_scale must be positive and finite, not 0",
               roi_align(x, rois, {.output_size = 2, .spatial_scale = 0}));
  EXPECT_ERROR(value, "roi_align: x must be at most 16777214 pixels on a side, not 1x20000000",
               roi_align(broadcast_to(zeros({1}, float32, device()), {1, 1, 1, 20'000'000}), rois,
                         {.output_size = 2}));
}

}  // namespace
}  // namespace tercet::test
