// Each axis in turn is longer than 65,535, where a launch's second and third dimensions end.
#include "reference/blur.hpp"
#include "reference/match.hpp"
#include "reference/matmul.hpp"
#include "reference/pool.hpp"
#include "reference/reduce.hpp"
#include "reference/resize.hpp"
#include "reference/roi.hpp"
#include "reference/roi_align.hpp"
#include "reference/sample.hpp"
#include "reference/sort.hpp"
#include "reference/view.hpp"
#include "support/device_test.hpp"
#include "support/sampling.hpp"

namespace tercet::test {
namespace {

constexpr Index kLong = 66'001;

// For up to some dozens of float32 terms within -1..1.
constexpr double kFewTerms = 2e-5;

class LongAxis : public DeviceTest {
 protected:
  // Each body gets the same values in both layouts. A gradient follows the layout of its result.
  void for_each_image(const std::function<void(const Tensor&, const Array&)>& body) {
    for (int axis = 0; axis < 4; ++axis) {
      Shape shape{1, 2, 3, 4};
      shape[axis] = kLong;
      SCOPED_TRACE(to_string(shape));
      const Tensor x = random.uniform(shape, float32);
      body(x, upload(x));
      SCOPED_TRACE("channels last");
      body(x, moveaxis(ascontiguousarray(moveaxis(upload(x), 1, 3)), 3, 1));
    }
  }

  static Size2 plane_of(const Tensor& x) { return {x.extent(2), x.extent(3)}; }
};
TERCET_DEVICE_SUITE(LongAxis);

TEST_P(LongAxis, Windows) {
  for_each_image([](const Tensor& x, const Array& array) {
    const reference::Window window{.size = 2};
    const Array patches = unwrap(array, {.window = 2}), columns = unfold(array, {.kernel_size = 2});
    EXPECT_TRUE(identical(patches, reference::unwrap(x, window)));
    EXPECT_TRUE(identical(columns, reference::unfold(x, window)));

    // A pixel comes back once for each window that holds it.
    const reference::Bins bins = reference::sliding_bins(plane_of(x), window);
    const Tensor fours = Tensor::filled(bins.pooled(x.shape()), float64, 4);
    Tensor sums = reference::means_backward(fours, x.shape(), bins);
    for (Index at = 0; at < x.size(); ++at) sums.set(at, sums[at] * x[at]);
    EXPECT_TRUE(close(wrap(patches, plane_of(x), {.window = 2}), float32, sums, kFewTerms));
    EXPECT_TRUE(close(fold(columns, plane_of(x), {.kernel_size = 2}), float32, sums, kFewTerms));
    EXPECT_TRUE(close(gaussian_blur(array, 1), float32, reference::gaussian_blur(x, 1), kFewTerms));
  });
}

TEST_P(LongAxis, Pooling) {
  for_each_image([](const Tensor& x, const Array& array) {
    const reference::Bins bins = reference::sliding_bins(plane_of(x), {3, 2, 1});
    const auto [values, indices] =
        max_pool2d_with_argmax(array, {.kernel_size = 3, .stride = 2, .padding = 1});
    const reference::Maxima expected = reference::maxima(x, bins);
    EXPECT_TRUE(identical(values, expected.values));
    EXPECT_TRUE(identical(indices, expected.indices));
    EXPECT_TRUE(close(max_pool2d_backward(values, indices, x.shape(),
                                          {.kernel_size = 3, .stride = 2, .padding = 1}),
                      float32, reference::maxima_backward(values, indices, x.shape(), bins),
                      kFewTerms));
    EXPECT_TRUE(identical(max_unpool2d(values, indices, plane_of(x)),
                          reference::max_unpool(values, indices, plane_of(x))));
    EXPECT_TRUE(close(avg_pool2d(array, {.kernel_size = 3, .stride = 2, .padding = 1}), float32,
                      reference::means(x, bins), kFewTerms));
    EXPECT_TRUE(
        close(avg_pool2d_backward(values, x.shape(), {.kernel_size = 3, .stride = 2, .padding = 1}),
              float32, reference::means_backward(values, x.shape(), bins), kFewTerms));
    const reference::Bins few = reference::adaptive_bins(plane_of(x), 2);
    EXPECT_TRUE(identical(adaptive_max_pool2d(array, 2), reference::maxima(x, few).values));
    const Tensor quarters =
        reference::apply_matrices(x, reference::averaging_matrix(x.extent(2), 2),
                                  reference::averaging_matrix(x.extent(3), 2));
    EXPECT_TRUE(close(adaptive_avg_pool2d(array, 2), float32, quarters, kFewTerms));
  });
}

TEST_P(LongAxis, Resizing) {
  for_each_image([](const Tensor& x, const Array& array) {
    const Size2 size{x.extent(2) * 3 / 2, x.extent(3) * 5 / 4};
    const auto down = reference::interpolation_matrix(x.extent(2), size.height, {});
    const auto across = reference::interpolation_matrix(x.extent(3), size.width, {});
    const Array y = resize(array, size);
    EXPECT_TRUE(close(y, float32, reference::apply_matrices(x, down, across), kFewTerms));
    EXPECT_TRUE(close(resize_backward(y, x.shape()), float32,
                      reference::apply_matrices(y, down.transposed(), across.transposed()),
                      kFewTerms));
  });
}

// One small box for each image or for every few pixels, with corners that float32 holds exactly.
Tensor spread_boxes(const Shape& image) {
  const Index count = std::max({image[0], image[2], image[3]});
  Tensor boxes({count, 5}, float32);
  for (Index box = 0; box < count; ++box) {
    const Index left = box % image[3], top = box % image[2];
    const std::array row{box % image[0], left, top, left + 2, top + 2};
    for (int at = 0; at < 5; ++at) boxes.set(5 * box + at, row[at]);
  }
  return boxes;
}

TEST_P(LongAxis, Regions) {
  for_each_image([](const Tensor& x, const Array& array) {
    const Tensor boxes = spread_boxes(x.shape());
    const Array rois = upload(boxes);
    const auto [values, argmax] = roi_pool(array, rois, {.output_size = 2});
    EXPECT_TRUE(identical(values, reference::roi_pool(x, boxes, 2, 1).values));
    EXPECT_TRUE(close(roi_pool_backward(values, rois, argmax, x.shape()), float32,
                      reference::roi_pool_backward(values, boxes, argmax, x.shape()), kFewTerms));
    EXPECT_TRUE(close(roi_align(array, rois, {.output_size = 2}), float32,
                      reference::roi_align(x, boxes, {.output_size = 2}), kFewTerms));
    EXPECT_TRUE(close(roi_align_backward(values, rois, x.shape(), {.output_size = 2}), float32,
                      reference::roi_align_backward(values, boxes, x.shape(), {.output_size = 2}),
                      kFewTerms));
  });
}

TEST_P(LongAxis, Sampling) {
  for_each_image([](const Tensor& x, const Array& array) {
    const SampleCase given{x.shape(), plane_of(x), {}};
    const Tensor grid = warped_grid(given, float32, 0, 0.9);
    const double tolerance = 8 * position_error(given, float32);
    const Array y = grid_sample(array, upload(grid));
    EXPECT_TRUE(close(y, float32, reference::grid_sample(x, grid, {}), tolerance));
    EXPECT_TRUE(close(grid_sample_backward(y, array, upload(grid)).grad_x, float32,
                      reference::grid_sample_backward(y, x, grid, {}).x, tolerance));
    const Tensor theta = Random().uniform({x.extent(0), 2, 3}, float32);
    const Tensor turned = reference::affine_grid(theta, plane_of(x), false);
    EXPECT_TRUE(close(affine_grid(upload(theta), x.shape()), float32, turned, kFewTerms));
    EXPECT_TRUE(close(spatial_transformer(array, upload(theta), x.shape()), float32,
                      reference::grid_sample(x, turned, {}), tolerance));
  });
}

TEST_P(LongAxis, Products) {
  for_each_image([&](const Tensor& x, const Array& array) {
    // Small whole numbers, whose sums are exact in any order.
    const Array whole = round(array * 2);
    const Tensor weight = random.choices({3, x.extent(1), 2, 2}, float32, {-1, 0, 1});
    const Tensor matrix = random.choices({x.extent(3), 5}, float32, {-1, 0, 1});
    EXPECT_TRUE(close(conv2d(whole, upload(weight)), float32,
                      reference::conv2d(whole, weight, {}, {.size = 2}, 1), 0));
    EXPECT_TRUE(close(matmul(whole, upload(matrix)), float32, reference::matmul(whole, matrix), 0));
  });
}

// It is unfolded in pieces, of which only the last reaches the padding on the right.
TEST_P(LongAxis, ConvolutionPadsTheEndOfARow) {
  const Tensor x = random.choices({1, 64, 1, 100'001}, float16, {-1, 0, 1});
  const Tensor weight = random.choices({8, 64, 1, 5}, float16, {-1, 0, 1});
  const reference::Window window{.size = {1, 5}, .padding = {0, 2}};
  EXPECT_TRUE(close(conv2d(upload(x), upload(weight), {.padding = window.padding}), float16,
                    reference::conv2d(x, weight, {}, window, 1), 0));
}

TEST_P(LongAxis, ArrayFunctions) {
  for_each_image([](const Tensor& x, const Array& array) {
    const Array whole = astype(array * 99, int32);
    constexpr auto kAdd = reference::Operation::add;
    for (int axis = 0; axis < 4; ++axis) {
      SCOPED_TRACE(testing::Message() << "along axis " << axis);
      const Tensor backwards = reference::slice(x, axis, {.step = -1});
      const Array places = flip(arange(x.extent(axis), {.device = device()}));
      EXPECT_TRUE(identical(-(-flip(array, axis)), backwards));
      EXPECT_TRUE(identical(take(array, places, {.axis = axis}), backwards));
      EXPECT_TRUE(
          identical(sum(whole, {.axis = axis}), reference::fold(whole, {axis}, kAdd, int64)));
      EXPECT_TRUE(identical(cumulative_sum(whole, {.axis = axis}),
                            reference::scan(whole, axis, kAdd, int64, false)));
      EXPECT_TRUE(
          identical(argsort(array, {.axis = axis}), reference::sort(x, axis, false).indices));
    }
  });
}

TEST_P(LongAxis, Matching) {
  const Tensor many = random.pixels({kLong, 128}, uint8), few = random.pixels({5, 128}, uint8);
  for (const auto& [a, b] : {std::pair(many, few), std::pair(few, many)}) {
    EXPECT_TRUE(identical(match(upload(a), upload(b), {.ratio = {}}).pairs,
                          reference::match(a, b, {}, false).pairs));
  }
}

// No box touches another, but each has a weaker twin.
TEST_P(LongAxis, Nms) {
  Tensor boxes({2 * kLong, 4}, float32);
  for (Index box = 0; box < 2 * kLong; ++box) {
    const Index left = 2 * (box % kLong);
    const std::array<Index, 4> row{left, 0, left + 1, 1};
    for (int at = 0; at < 4; ++at) boxes.set(4 * box + at, row[at]);
  }
  const Array scores = -upload(Tensor::counting({2 * kLong}, float32));
  EXPECT_TRUE(identical(nms(upload(boxes), scores, 0.5), Tensor::counting({kLong}, int64)));
}

}  // namespace
}  // namespace tercet::test
