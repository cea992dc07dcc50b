#include <algorithm>
#include <cmath>
#include <numeric>

#include "reference/roi_align.hpp"
#include "support/device_test.hpp"
#include "support/roi.hpp"
#include "support/views.hpp"

namespace tercet::test {
namespace {

double greatest_magnitude(const Tensor& tensor) {
  double most = 0;
  for (const double value : tensor.doubles()) most = std::max(most, std::abs(value));
  return most;
}

double dot(const Tensor& a, const Tensor& b) {
  const std::vector<double> left = a.doubles(), right = b.doubles();
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

Tensor repeated_box(Index count, const std::vector<Number>& row) {
  Tensor rois({count, 5}, float32);
  for (Index at = 0; at < 5 * count; ++at) rois.set(at, row[at % 5]);
  return rois;
}

class RoiBackward : public DeviceTest {
 protected:
  Array argmax_for(const Shape& input, const Array& rois, const RoiPoolOptions& options) {
    return roi_pool(upload(random.uniform(input, float32)), rois, options).argmax;
  }

  // Both ops.
  void check(const Shape& input, const Tensor& rois, const RoiAlignOptions& options,
             DType dtype = float32) {
    SCOPED_TRACE(testing::Message() << to_string(input) << " " << dtype_name(dtype) << ", ratio "
                                    << options.sampling_ratio << ", aligned " << options.aligned);
    const Size2 size = options.output_size;
    const Tensor grad =
        random.uniform({rois.extent(0), input[1], size.height, size.width}, dtype, -0.5, 1);
    const Array incoming = upload(grad), boxes = upload(rois);

    // A weight is off by a few roundings of a position, and a sum by a few of its own.
    const Tensor aligned = reference::roi_align_backward(grad, rois, input, options);
    const double step = 8 * working_epsilon(dtype);
    poison(input, dtype);
    EXPECT_TRUE(
        close(roi_align_backward(incoming, boxes, input, options), dtype, aligned,
              step * static_cast<double>(input[2] + input[3]) * (1 + greatest_magnitude(aligned))));

    const RoiPoolOptions pooling{.output_size = size, .spatial_scale = options.spatial_scale};
    const Array argmax = argmax_for(input, boxes, pooling);
    const Tensor pooled = reference::roi_pool_backward(grad, rois, argmax, input);
    poison(input, dtype);
    EXPECT_TRUE(close(roi_pool_backward(incoming, boxes, argmax, input, pooling), dtype, pooled,
                      4 * step * greatest_magnitude(pooled)));
  }

  static Arrays both(const Array& grad, const Array& rois, const Array& argmax,
                     const Shape& input) {
    return {roi_align_backward(grad, rois, input, {.aligned = true}),
            roi_pool_backward(grad, rois, argmax, input)};
  }
};
TERCET_DEVICE_SUITE(RoiBackward);

TEST_P(RoiBackward, MatchesReferenceForEveryDType) {
  const Shape input{2, 19, 19, 23};
  for (const DType dtype : supported(kFloatDTypes)) {
    check(input, random_rois(random, 30, input, 0.25),
          {.output_size = 7, .spatial_scale = 0.25, .sampling_ratio = 2, .aligned = true}, dtype);
  }
}

TEST_P(RoiBackward, MatchesReferenceOnRandomGeometry) {
  for (int round = 0; round < 60 && !HasFailure(); ++round) {
    const Shape input{random.integer(1, 3), random.pick({1, 3, 4, 12, 13, 16, 35}),
                      random.integer(1, 35), random.integer(1, 40)};
    const Size2 size{random.pick({1, 2, 3, 7, 8, 14}), random.pick({1, 2, 3, 7, 9, 17})};
    const double scale = 1 / static_cast<double>(random.pick({1, 3, 16}));
    check(input, random_rois(random, random.integer(1, 12), input, scale),
          {.output_size = size,
           .spatial_scale = scale,
           .sampling_ratio = random.pick({-1, 0, 1, 2, 3, input[1] < 4 ? 11 : 2}),
           .aligned = random.one_in(2)});
  }
}

TEST_P(RoiBackward, MatchesReferenceOnLargeImagesAndManyBoxes) {
  const auto check_shape = [&](const Shape& input, Index boxes, const RoiAlignOptions& options) {
    check(input, random_rois(random, boxes, input), options);
  };
  check_shape({1, 3, 100, 530}, 6, {.output_size = {2, 3}});
  check_shape({2, 17, 25, 34}, 300,
              {.output_size = 7, .spatial_scale = 1, .sampling_ratio = 1, .aligned = true});
  check_shape({1, 2, 40, 50}, 3, {.output_size = {30, 70}});
  check_shape({20, 1, 2, 2}, 1000, {.output_size = 1, .spatial_scale = 1, .sampling_ratio = 1});
}

TEST_P(RoiBackward, MatchesReferenceWithFewSamplesOnFewLargePlanes) {
  const Shape input{2, 3, 70, 131};
  check(input, random_rois(random, 1100, input),
        {.output_size = {2, 3}, .spatial_scale = 1, .sampling_ratio = 2, .aligned = true});
  check(input, random_rois(random, 40, input, 0.5),
        {.output_size = 5, .spatial_scale = 0.5, .sampling_ratio = 1});
  check(input, repeated_box(300, {1, 63.25, 17.25, 63.375, 17.375}),
        {.output_size = 3, .spatial_scale = 1, .sampling_ratio = 2, .aligned = true});
  if (device().has_float64())
    check(input, random_rois(random, 20, input),
          {.output_size = 3, .spatial_scale = 1, .sampling_ratio = 2}, float64);
}

TEST_P(RoiBackward, MatchesReferenceWhereFewPixelsGetAGradient) {
  const Shape input{2, 5, 150, 170};
  check(input, random_rois(random, 12, input),
        {.output_size = {3, 4}, .spatial_scale = 1, .sampling_ratio = 2, .aligned = true});
  check(input, random_rois(random, 6, input, 0.5),
        {.output_size = 3, .spatial_scale = 0.5, .sampling_ratio = 3});
  check(input, repeated_box(40, {1, 63.25, 17.25, 63.375, 17.375}),
        {.output_size = 3, .spatial_scale = 1, .sampling_ratio = 1, .aligned = true});
  check({1, 1, 90, 100}, bad_rois(), {.output_size = 2, .spatial_scale = 1, .sampling_ratio = 2});
  check({1, 1, 90, 100}, random_rois(random, 5, {1, 1, 90, 100}),
        {.output_size = 3, .spatial_scale = 1, .sampling_ratio = 2}, float16);
}

TEST_P(RoiBackward, PoolingAddsExtremesAsFloatsDo) {
  // Each row of gradients goes to the first three pixels, which are all of the image or few of it.
  for (const Index width : {3, 300}) {
    const auto add = [&](const std::vector<Number>& rows) {
      const Shape shape{2, 1, 1, 3};
      const Array argmax = broadcast_to(upload(Tensor::counting({3}, int32)), shape);
      return slice(
          roi_pool_backward(upload({shape, float32, rows}),
                            upload(repeated_box(2, {0, 0, 0, 2, 0})), argmax, {1, 1, 1, width}),
          3, {0, 3});
    };
    EXPECT_TRUE(equal(add({kInfinity, kInfinity, -kInfinity, -1, -kInfinity, -kInfinity}),
                      {{1, 1, 1, 3}, float32, {kInfinity, kNaN, -kInfinity}}));
    EXPECT_TRUE(equal(add({0x1p127, -0x1p-126, 1, 0x1p127, -0x1p-126, -0x1p-24}),
                      {{1, 1, 1, 3}, float32, {kInfinity, -0x1p-125, 1 - 0x1p-24}}));
  }
}

TEST_P(RoiBackward, PoolingAddsTheExtremesOfFloat64) {
  if (!device().has_float64()) GTEST_SKIP();
  const Shape shape{2, 1, 1, 4}, input{1, 1, 1, 4};
  const Tensor grad(shape, float64,
                    {0x1p1023, 0x1p1023, 0x1p-1074, 1, 0x1p1023, -0x1p1022, 0x1p-1073, -0x1p-53});
  const Array argmax = broadcast_to(upload(Tensor::counting({4}, int32)), shape);
  EXPECT_TRUE(equal(
      roi_pool_backward(upload(grad), upload(repeated_box(2, {0, 0, 0, 3, 0})), argmax, input),
      {input, float64, {kInfinity, 0x1p1022, 0x3p-1074, 1 - 0x1p-53}}));
}

TEST_P(RoiBackward, EveryBoxMayLandOnOnePixel) {
  check({1, 3, 20, 20}, repeated_box(1000, {0, 9.25, 17.25, 9.375, 17.375}),
        {.output_size = 7, .spatial_scale = 1, .sampling_ratio = 1, .aligned = true});
}

TEST_P(RoiBackward, AgreesWithFiniteDifferences) {
  if (!device().has_float64()) GTEST_SKIP();
  // Too small a step to change a maximum; short of that, both ops are linear.
  constexpr double kStep = 1e-7;
  const Shape input{2, 3, 9, 11};
  const Array rois = upload(random_rois(random, 20, input));
  const Array grad = upload(random.uniform({20, 3, 3, 4}, float64));
  const Tensor x = random.uniform(input, float64);
  const auto losses = [&](Index at, double step) {
    Tensor moved = x;
    moved.set(at, x[at] + step);
    return std::array{
        dot(roi_align(upload(moved), rois, {.output_size = {3, 4}, .aligned = true}), grad),
        dot(roi_pool(upload(moved), rois, {.output_size = {3, 4}}).values, grad)};
  };
  const Arrays gradients =
      both(grad, rois, roi_pool(upload(x), rois, {.output_size = {3, 4}}).argmax, input);
  for (Index at = 0; at < x.size(); at += 17) {
    const std::array above = losses(at, kStep), below = losses(at, -kStep);
    for (const int op : {0, 1}) {
      EXPECT_NEAR(Tensor(gradients[op])[at], (above[op] - below[op]) / (2 * kStep), 1e-6);
    }
  }
}

TEST_P(RoiBackward, AHugeOrNaNGradientStaysWithItsOwnPixel) {
  // Each bin is one pixel, so its neighbours have a weight of exactly 0.
  const std::vector<Number> values{0x1p100, 0x1p-100, kNaN, 3, -kInfinity, 0x1p-60, 0x1p60, 1};
  const Shape input{1, 1, 1, 8};
  const Tensor one(input, float32, values);
  Tensor expected = one;
  for (Index at = 0; at < 8; ++at) expected.set(at, 512 * values[at]);
  const Array grad = broadcast_to(upload(one), {512, 1, 1, 8});
  const Array argmax = broadcast_to(upload(Tensor::counting(input, int32)), grad.shape());
  EXPECT_TRUE(
      equal(both(grad, upload(repeated_box(512, {0, 0, 0, 8, 1})), argmax, input)[0], expected));
  EXPECT_TRUE(
      equal(both(grad, upload(repeated_box(512, {0, 0, 0, 7, 0})), argmax, input)[1], expected));
}

TEST_P(RoiBackward, BadRowsPassNoGradient) {
  const Shape input{1, 5, 6, 6}, shape{bad_rois().extent(0), 5, 2, 2};
  poison(input, float32);
  for (const Array& result : both(upload(Tensor::filled(shape, float32, kNaN)), upload(bad_rois()),
                                  zeros(shape, int32, device()), input)) {
    EXPECT_TRUE(equal(result, Tensor(input, float32)));
  }
}

TEST_P(RoiBackward, AnArgmaxOutsideItsBinPassesNoGradient) {
  // The one bin holds pixels 5, 6, 9 and 10.
  const std::vector<Number> winners{-1, -0x1p31, 0x1p31 - 1, 16, 21, 15, 4, 7, 8, 1, 13, 10};
  const Shape shape{std::ssize(winners), 1, 1, 1};
  for (const Shape& input : {Shape{1, 1, 4, 4}, Shape{1, 1, 100, 4}}) {
    Tensor expected(input, float32);
    expected.set(10, 1);
    EXPECT_TRUE(equal(roi_pool_backward(upload(Tensor::filled(shape, float32, 1)),
                                        upload(repeated_box(shape[0], {0, 1, 1, 2, 2})),
                                        upload({shape, int32, winners}), input),
                      expected));
  }
}

TEST_P(RoiBackward, PoolingRoundsFloat32BoxesAsTheForwardPassDid) {
  if (!device().has_float64()) GTEST_SKIP();
  // 5 * 0.7 is 3.5 in float32, and a little less if the product of the two is exact.
  const Array rois = upload({{1, 5}, float32, {0, 5, 0, 5, 0}});
  const Shape input{1, 1, 1, 6};
  const auto [values, argmax] = roi_pool(upload(Tensor::counting(input, float64)), rois,
                                         {.output_size = 1, .spatial_scale = 0.7});
  EXPECT_TRUE(equal(roi_pool_backward(values, rois, argmax, input, {.spatial_scale = 0.7}),
                    {input, float64, {0, 0, 0, 0, 4, 0}}));
}

TEST_P(RoiBackward, AHugeBoxCostsNoMoreThanTheImage) {
  // Of 10^9 samples, each pixel has the weight of one, and those at the edges half of one more.
  const Array grad = upload({{1, 1, 1, 1}, float32, {1e9}});
  const Array rois = upload({{1, 5}, float32, {0, -5e8, 0, 5e8, 1}});
  EXPECT_TRUE(close(roi_align_backward(grad, rois, {1, 1, 1, 4}), float32,
                    {{1, 1, 1, 4}, float64, {1.5, 1, 1, 1.5}}, 1e-6));
}

TEST_P(RoiBackward, IsTheSameOnViews) {
  const Shape input{2, 5, 9, 12};
  const Tensor rois = random_rois(random, 6, input);
  expect_same_on_views(device(),
                       {random.uniform({6, 5, 3, 3}, float32), rois,
                        argmax_for(input, upload(rois), {.output_size = 3})},
                       {}, [&](const Arrays& in) { return both(in[0], in[1], in[2], input); });
}

TEST_P(RoiBackward, NoBoxesGiveZerosAndNoPixelsAnEmptyResult) {
  for (const auto& [boxes, input] :
       {std::pair{0, Shape{2, 3, 4, 4}}, std::pair{2, Shape{0, 3, 4, 4}}}) {
    const Shape shape{boxes, 3, 2, 2};
    for (const Array& result :
         both(zeros(shape, float32, device()), zeros({boxes, 5}, float32, device()),
              zeros(shape, int32, device()), input)) {
      EXPECT_TRUE(equal(result, Tensor(input, float32)));
    }
  }
}

TEST_P(RoiBackward, IsRepeatable) {
  const Shape input{1, 9, 30, 40};
  const Array grad = upload(random.uniform({300, 9, 7, 7}, float32));
  for (const Tensor& boxes :
       {random_rois(random, 300, input), repeated_box(300, {0, 5, 5, 5.2, 5.2})}) {
    const Array rois = upload(boxes), argmax = argmax_for(input, rois, {.output_size = 7});
    expect_repeatable([&] { return both(grad, rois, argmax, input); });
  }

  // Few pixels get a gradient, but each of those from many bins.
  const Shape large{1, 9, 200, 200};
  const Array rois = upload(repeated_box(20, {0, 5, 5, 9, 9})), few = slice(grad, 0, {0, 20});
  const Array argmax = argmax_for(large, rois, {.output_size = 7});
  expect_repeatable([&] {
    return Arrays{roi_align_backward(few, rois, large, {.sampling_ratio = 1}),
                  roi_pool_backward(few, rois, argmax, large)};
  });
}

TEST_P(RoiBackward, RefusesBadArguments) {
  const Array grad = zeros({3, 2, 4, 4}, float32, device()),
              rois = zeros({3, 5}, float32, device());
  const Array argmax = zeros(grad.shape(), int32, device());
  const Shape input{1, 2, 8, 8};
  for (const Shape& shape : {Shape{8, 8}, Shape{1, 2, -8, 8}}) {
    EXPECT_ERROR(value, "roi_align_backward: input_shape must be (N, C, H, W)",
                 roi_align_backward(grad, rois, shape));
  }
  EXPECT_ERROR(value,
               "grad must be [3, 5, h, w] for these rois and input_shape, but its shape is 3x2x4x4",
               roi_align_backward(grad, rois, {1, 5, 8, 8}));
  EXPECT_ERROR(type, "grad must have a float dtype, not int32",
               roi_align_backward(argmax, rois, input));
  EXPECT_ERROR(type, "roi_pool_backward: argmax must be int32, as roi_pool gives it, not float32",
               roi_pool_backward(grad, rois, grad, input));
  EXPECT_ERROR(value, "argmax must be 3x2x4x4 like grad, but its shape is 3x5",
               roi_pool_backward(grad, rois, rois, input));
  const Array zero = zeros({1}, float32, device());
  EXPECT_ERROR(value, "past the limit of 536870912 blocks of 8x8 bins",
               roi_align_backward(broadcast_to(zero, {1 << 30, 2, 1, 1}),
                                  broadcast_to(zero, {1 << 30, 5}), input));
  if (!is_cpu()) {
    EXPECT_ERROR(value, "argmax is on cpu",
                 roi_pool_backward(grad, rois, argmax.to_device("cpu"), input));
  }
}

}  // namespace
}  // namespace tercet::test
