// Means, adaptive maxima, unpooling, and the gradients of pooling.
#include <algorithm>
#include <cmath>

#include "reference/pool.hpp"
#include "support/device_test.hpp"
#include "support/views.hpp"
#include "support/windows.hpp"

namespace tercet::test {
namespace {

using reference::Bins;

constexpr Window kStem{.size = 3, .stride = 2, .padding = 1};

Size2 plane_of(const Shape& shape) { return {shape[shape.size() - 2], shape.back()}; }

MaxPoolOptions max_options(const Window& window) {
  return {.kernel_size = window.size,
          .stride = window.stride,
          .padding = window.padding,
          .dilation = window.dilation,
          .ceil_mode = window.ceil_mode};
}

AvgPoolOptions avg_options(const Window& window, bool counts_padding = true) {
  return {.kernel_size = window.size,
          .stride = window.stride,
          .padding = window.padding,
          .ceil_mode = window.ceil_mode,
          .count_include_pad = counts_padding,
          .dilation = window.dilation};
}

Tensor magnitudes(Tensor x) {
  for (Index at = 0; at < x.size(); ++at) x.set(at, std::abs(x[at]));
  return x;
}

class Pooling : public DeviceTest {
 protected:
  // OpenCL compiles a program for each dtype and unrolled window, so only float32 meets them all.
  static bool skips(DType dtype, const Window& window) {
    return GetParam() == "opencl" && dtype != float32 && window.size.height <= 3;
  }

  // Gradients are small integers, so sums of them are exact in any order.
  Tensor whole_grads(const Shape& shape, DType dtype) {
    return random.choices(shape, dtype, {-3, -1, 1, 2, 7});
  }

  // Rounding errors of a sum of n terms, each at most 1 / n, stay far below 8 sqrt(n) epsilon.
  void check_means(const Shape& shape, DType dtype, const Window& window) {
    SCOPED_TRACE(testing::Message() << WindowCase({shape, window}));
    const bool counts_padding = random.one_in(2);
    const Bins bins = reference::sliding_bins(plane_of(shape), window, counts_padding);
    const AvgPoolOptions options = avg_options(window, counts_padding);
    const Tensor x = random.pixels(shape, dtype);
    if (bins.has_empty_bin()) {
      EXPECT_ERROR(value, "would hold only padding", avg_pool2d(upload(x), options));
      return;
    }
    const double tolerance = 8 * std::sqrt(window.size.height * window.size.width) *
                             working_epsilon(dtype) * pixel_amplitude(dtype);
    const Array input = upload(x);
    poison(bins.pooled(shape), dtype);
    EXPECT_TRUE(close(avg_pool2d(input, options), dtype, reference::means(x, bins), tolerance));
    if (dtype == uint8) return;
    const Tensor grad = random.uniform(bins.pooled(shape), dtype);
    const Array incoming = upload(grad);
    poison(shape, dtype);
    EXPECT_TRUE(close(avg_pool2d_backward(incoming, shape, options), dtype,
                      reference::means_backward(grad, shape, bins), 4 * tolerance));
  }

  // A third of the indices are replaced by near misses, other pixels and wild numbers.
  Tensor spoiled(Tensor indices, Size2 plane) {
    const Index pixels = plane.height * plane.width;
    for (Index at = 0; at < indices.size(); ++at) {
      if (!random.one_in(3)) continue;
      const auto index = static_cast<Index>(indices[at]);
      indices.set(at, random.pick({index - 1, index + 1, index - plane.width, index + plane.width,
                                   random.integer(0, pixels), -1, pixels, index + (Index{1} << 32),
                                   index - (Index{1} << 31), INT64_MIN, INT64_MAX}));
    }
    return indices;
  }

  template <class Backward>
  void check_routing(const Shape& shape, DType dtype, DType index_dtype, const Bins& bins,
                     const Backward& backward) {
    const Tensor winners = reference::maxima(random.uniform(shape, float32), bins).indices;
    const Tensor indices = spoiled(winners.as(index_dtype), bins.plane);
    const Tensor grad = whole_grads(indices.shape(), dtype);
    const Array incoming = upload(grad), places = upload(indices);
    poison(shape, dtype);
    EXPECT_TRUE(close(backward(incoming, places), dtype,
                      reference::maxima_backward(grad, indices, shape, bins), 0));
  }

  void check_max_backward(const Shape& shape, DType dtype, const Window& window,
                          DType index_dtype = int64) {
    SCOPED_TRACE(testing::Message() << WindowCase({shape, window}));
    const Bins bins = reference::sliding_bins(plane_of(shape), window);
    if (bins.has_empty_bin()) return;
    check_routing(shape, dtype, index_dtype, bins, [&](const Array& grad, const Array& indices) {
      return max_pool2d_backward(grad, indices, shape, max_options(window));
    });
  }

  void check_adaptive(const Shape& shape, DType dtype, Size2 size) {
    SCOPED_TRACE(to_string(shape) + " to " + to_string({size.height, size.width}));
    const Bins bins = reference::adaptive_bins(plane_of(shape), size);
    const Tensor x = random.one_in(2) ? random.bits(shape, dtype) : whole_grads(shape, dtype);
    const reference::Maxima expected = reference::maxima(x, bins);
    const Array input = upload(x);
    for (const DType output : {dtype, int64}) poison(bins.pooled(shape), output);
    const auto [values, indices] = adaptive_max_pool2d_with_argmax(input, size);
    EXPECT_TRUE(equal(values, expected.values));
    EXPECT_TRUE(equal(indices, expected.indices));
    EXPECT_TRUE(equal(adaptive_max_pool2d(input, size), expected.values));
    check_routing(shape, float32, int64, bins, [&](const Array& grad, const Array& places) {
      return adaptive_max_pool2d_backward(grad, places, shape);
    });
  }

  void check_unpool(const Tensor& indices, DType dtype, Size2 size) {
    const Tensor values = random.bits(indices.shape(), dtype);
    const Tensor expected = reference::max_unpool(values, indices, size);
    const Array sources = upload(values), places = upload(indices);
    poison(expected.shape(), dtype);
    EXPECT_TRUE(identical(max_unpool2d(sources, places, size), expected));
  }

  // Both kinds of pooling are linear nearby, so only rounding, over the step, is left as an error.
  template <class Forward>
  static void expect_finite_differences(const Tensor& x, const Tensor& grad, const Tensor& grad_x,
                                        const Forward& forward) {
    constexpr double kStep = 1e-6;
    const auto loss = [&](Index at, double step) {
      Tensor moved = x;
      moved.set(at, x[at] + step);
      const Tensor output = forward(upload(moved));
      Number sum = 0;
      for (Index i = 0; i < output.size(); ++i) sum += output[i] * grad[i];
      return sum;
    };
    for (Index at = 0; at < x.size(); ++at) {
      EXPECT_NEAR(grad_x[at], (loss(at, kStep) - loss(at, -kStep)) / (2 * kStep), 1e-8) << at;
    }
  }

  // Every op, on an image and a gradient of the stem's result.
  static Arrays run_all(const Array& x, const Array& grad, const Array& indices) {
    const Size2 grid = plane_of(grad.shape());
    const MaxPoolResult adaptive = adaptive_max_pool2d_with_argmax(x, grid);
    return {avg_pool2d(x, avg_options(kStem)),
            avg_pool2d(x, {.kernel_size = plane_of(x.shape())}),
            avg_pool2d_backward(grad, x.shape(), avg_options(kStem)),
            max_pool2d_backward(grad, indices, x.shape(), max_options(kStem)),
            adaptive.values,
            adaptive.indices,
            adaptive_max_pool2d_backward(grad, indices, x.shape()),
            max_unpool2d(grad, indices, plane_of(x.shape()))};
  }

  std::vector<Tensor> inputs_for_all(const Shape& shape) {
    const Tensor x = random.uniform(shape, float32);
    const Tensor indices =
        reference::maxima(x, reference::sliding_bins(plane_of(shape), kStem)).indices;
    return {x, random.uniform(indices.shape(), float32), indices};
  }
};
TERCET_DEVICE_SUITE(Pooling);

TEST_P(Pooling, ADivisorCountsPaddingButNeverOverhang) {
  const Array x = upload({{1, 4}, float32, {6, 12, 18, 24}});
  AvgPoolOptions options{.kernel_size = {1, 3}, .stride = 2, .padding = {0, 1}, .ceil_mode = true};
  EXPECT_TRUE(equal(avg_pool2d(x, options), {{1, 3}, float32, {6, 18, 12}}));
  options.count_include_pad = false;
  EXPECT_TRUE(equal(avg_pool2d(x, options), {{1, 3}, float32, {9, 18, 24}}));
}

TEST_P(Pooling, ALongWindowCountsPaddingOnEverySideOnlyIfAsked) {
  const Array x = ones({6, 300}, float32, device());
  AvgPoolOptions options{.kernel_size = {8, 400}, .padding = {1, 50}};
  EXPECT_NEAR(avg_pool2d(x, options).item<float>(), 0.75 * 0.75, 1e-6);
  options.count_include_pad = false;
  EXPECT_NEAR(avg_pool2d(x, options).item<float>(), 1, 1e-6);
}

TEST_P(Pooling, MatchesReferenceOnCommonWindows) {
  for (const DType dtype : supported(kPixelDTypes)) {
    for (const Window& window : common_windows()) {
      if (skips(dtype, window)) continue;
      for (const Index width : {8, 71}) {
        check_means({2, 19, width}, dtype, window);
        if (dtype != uint8) check_max_backward({2, 19, width}, dtype, window);
      }
    }
  }
}

TEST_P(Pooling, RoutesGradientsThroughSmallWindowsOfStride2) {
  for (int round = 0; round < 120 && !HasFailure(); ++round) {
    const Index side = 1 + round % 3, before = round / 3 % side, after = round / 9 % side;
    const Window window{.size = side,
                        .stride = 2,
                        .padding = {{after, before}, {before, after}},
                        .ceil_mode = round % 4 == 0};
    check_max_backward({2, 7, 3 + round}, float32, window);
  }
}

TEST_P(Pooling, MatchesReferenceOnWindowsOfFiveTaps) {
  for (const Index stride : {1, 2, 1, 2}) {
    const Window window{5, stride, {2, {random.integer(0, 4), 1}}, 1, stride == 2};
    check_means({2, 21, 37}, float32, window);
    check_max_backward({2, 21, 37}, float32, window);
  }
}

TEST_P(Pooling, MatchesReferenceOnManySmallPlanesAndFewLargeOnes) {
  for (const DType dtype : supported(kPixelDTypes)) {
    for (const Shape& shape : {Shape{150, 7, 9}, Shape{300, 290}}) {
      const Window window{.size = 4, .stride = 2, .padding = 2, .dilation = {2, 1}};
      check_means(shape, dtype, window);
      if (dtype != uint8) check_max_backward(shape, dtype, window);
    }
  }
}

TEST_P(Pooling, MatchesReferenceOnRandomGeometry) {
  for (int round = 0; round < 150 && !HasFailure(); ++round) {
    const auto [shape, window] = random_window_case(random);
    check_means(shape, float32, window);
    check_max_backward(shape, float32, window, window.size.height > 3 ? int32 : int64);
  }
}

TEST_P(Pooling, MatchesReferenceOnLargeImagesAndWindows) {
  for (const auto& [shape, window] : std::vector<WindowCase>{
           {{301, 331}, kStem},
           {{2, 150, 131}, {.size = 4, .padding = 2}},
           {{70'001, 2, 2}, {.size = 2}},
           {{5, 3001}, kStem},
           {{300, 7, 7}, {.size = 7}},
           {{2, 300, 271}, {.size = {300, 271}}},
           {{200, 301}, {.size = {120, 170}, .stride = {100, 140}, .padding = 21}},
           {{40, 900}, {.size = 2, .stride = {7, 50}, .dilation = {9, 400}}}}) {
    check_means(shape, float32, window);
    check_max_backward(shape, float32, window);
  }
}

TEST_P(Pooling, TakesWindowsThatAreNearlyAllPadding) {
  constexpr Index kWide = 100'000'000;
  const Array x = asarray(std::vector<float>{1, 4, 2, 3}, {1, 4}, device());
  const Padding padding{{0, 0}, {kWide - 1, kWide - 1}};
  const Size2 size{1, kWide}, stride{1, kWide / 5};
  EXPECT_EQ(
      max_pool2d(x, {.kernel_size = size, .stride = stride, .padding = padding}).to_vector<float>(),
      (std::vector<float>{1, 4, 4, 4, 4, 4}));
  EXPECT_EQ(avg_pool2d(x, {.kernel_size = size,
                           .stride = stride,
                           .padding = padding,
                           .ceil_mode = false,
                           .count_include_pad = false})
                .to_vector<float>(),
            (std::vector<float>{1, 2.5, 2.5, 2.5, 2.5, 3}));
}

TEST_P(Pooling, AdaptiveMaximaMatchReference) {
  for (int round = 0; round < 60 && !HasFailure(); ++round) {
    const Index most = random.pick({1, 3, 9, 40});
    check_adaptive({2, random.integer(1, 40), random.width()}, float32,
                   {random.integer(1, most), random.integer(1, most)});
  }
  for (const DType dtype : supported(kOrderedDTypes)) check_adaptive({2, 23, 70}, dtype, {3, 4});
  check_adaptive({2, 301, 400}, float32, {2, 3});
  check_adaptive({8, 101, 99}, float32, {70, 71});
}

TEST_P(Pooling, UnpoolingKeepsTheLastOfEqualIndicesAndSkipsWildOnes) {
  const Tensor indices = spoiled(random.uniform({3, 9, 31}, float32, 0, 400).as(int64), {20, 20});
  for (const DType dtype : supported(kDTypeOfEachWidth)) check_unpool(indices, dtype, 20);
  check_unpool(indices.as(int32), float32, 20);
  check_unpool(Tensor::filled({300, 301}, int64, 5), float32, {600, 602});
  // A GPU takes these results in pieces, of several planes and of less than one.
  for (const Index side : {350, 1700}) {
    check_unpool(random.uniform({3, 9, 31}, float64, 0, side * side).as(int64), uint8, side);
  }
  check_unpool(indices, uint8, 1700);
}

TEST_P(Pooling, GradientsMatchFiniteDifferences) {
  if (supported(std::array{float64}).empty()) GTEST_SKIP() << "the device has no float64";
  const Window window{{3, 2}, {2, 1}, {{1, 2}, {0, 1}}, {1, 2}, true};
  const Tensor x = random.uniform({7, 6}, float64);
  const MaxPoolResult maxima = max_pool2d_with_argmax(upload(x), max_options(window));
  const Tensor grad = random.uniform(maxima.values.shape(), float64);
  expect_finite_differences(
      x, grad, max_pool2d_backward(upload(grad), maxima.indices, x.shape(), max_options(window)),
      [&](const Array& in) { return max_pool2d(in, max_options(window)); });
  expect_finite_differences(x, grad,
                            avg_pool2d_backward(upload(grad), x.shape(), avg_options(window)),
                            [&](const Array& in) { return avg_pool2d(in, avg_options(window)); });
  const Size2 size = plane_of(grad.shape());
  const Array indices = adaptive_max_pool2d_with_argmax(upload(x), size).indices;
  expect_finite_differences(x, grad, adaptive_max_pool2d_backward(upload(grad), indices, x.shape()),
                            [&](const Array& in) { return adaptive_max_pool2d(in, size); });
}

// Each pixel's error is held to the size of its own few terms, not to that of the largest gradient.
TEST_P(Pooling, HugeTinyAndNaNGradientsReachOnlyTheirOwnPixels) {
  const Shape shape{2, 21, 37};
  const Bins sliding = reference::sliding_bins({21, 37}, kStem);
  const Bins adaptive = reference::adaptive_bins({21, 37}, sliding.grid);
  Tensor grad = random.uniform(sliding.pooled(shape), float32);
  for (Index at = 0; at < grad.size(); ++at) {
    grad.set(at, random.one_in(30) ? kNaN : grad[at] * std::pow(10, random.real(-25, 25)));
  }
  const auto check = [&](const Tensor& actual, const auto& backward) {
    const Tensor expected = backward(grad), scale = backward(magnitudes(grad));
    for (Index at = 0; at < actual.size(); ++at) {
      ASSERT_EQ(std::isnan(actual[at]), std::isnan(expected[at])) << at;
      ASSERT_FALSE(std::abs(actual[at] - expected[at]) > 4 * working_epsilon(float32) * scale[at])
          << at;
    }
  };
  const Tensor x = random.uniform(shape, float32);
  const Tensor slid = reference::maxima(x, sliding).indices,
               adapted = reference::maxima(x, adaptive).indices;
  check(avg_pool2d_backward(upload(grad), shape, avg_options(kStem)),
        [&](const Tensor& in) { return reference::means_backward(in, shape, sliding); });
  check(max_pool2d_backward(upload(grad), upload(slid), shape, max_options(kStem)),
        [&](const Tensor& in) { return reference::maxima_backward(in, slid, shape, sliding); });
  check(adaptive_max_pool2d_backward(upload(grad), upload(adapted), shape),
        [&](const Tensor& in) { return reference::maxima_backward(in, adapted, shape, adaptive); });
}

TEST_P(Pooling, IsTheSameOnViews) {
  expect_same_on_views(device(), inputs_for_all({2, 3, 7, 37}), {0, 1, 2},
                       [](const Arrays& in) { return run_all(in[0], in[1], in[2]); });
  expect_same_on_views(device(), {random.uniform({2, 3, 6, 6}, float32)}, {0},
                       [](const Arrays& in) { return Arrays{adaptive_max_pool2d(in[0], 3)}; });
}

TEST_P(Pooling, IsRepeatable) {
  const std::vector<Tensor> in = inputs_for_all({2, 397, 331});
  const Array x = upload(in[0]), grad = upload(in[1]), indices = upload(in[2]);
  expect_repeatable([&] { return run_all(x, grad, indices); });
}

TEST_P(Pooling, RefusesBadArguments) {
  const Array x = zeros({2, 2}, float32, device()), indices = zeros({2, 2}, int64, device());
  EXPECT_ERROR(type, "avg_pool2d: x must have a float dtype or uint8, not int64",
               avg_pool2d(indices, {.kernel_size = 2}));
  EXPECT_ERROR(value,
               "avg_pool2d_backward: grad must be 3x3 like the pooled input, but its shape is 2x2",
               avg_pool2d_backward(x, {6, 6}, {.kernel_size = 2}));
  EXPECT_ERROR(value, "input_shape must be [..., H, W]",
               avg_pool2d_backward(x, {4}, {.kernel_size = 2}));
  EXPECT_ERROR(value, "with no negative extent",
               max_pool2d_backward(x, indices, {-4, 4}, {.kernel_size = 2}));
  EXPECT_ERROR(type, "grad must have a float dtype, not int64",
               max_pool2d_backward(indices, indices, {4, 4}, {.kernel_size = 2}));
  EXPECT_ERROR(type, "indices must be int32 or int64, not float32", max_unpool2d(x, x, 4));
  EXPECT_ERROR(value, "indices must be 2x2 like values, but its shape is 4x1",
               max_unpool2d(x, reshape(indices, {4, 1}), 4));
  EXPECT_ERROR(value, "output_size is 50000x50000, past the limit",
               max_unpool2d(x, indices, 50'000));
  EXPECT_ERROR(value, "output_size must not be negative", adaptive_max_pool2d(x, -1));
  EXPECT_ERROR(value, "a 0x3 image has no pixel to pool to 2x2",
               adaptive_max_pool2d_backward(x, indices, {0, 3}));
}

}  // namespace
}  // namespace tercet::test
