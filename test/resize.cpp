#include "reference/resize.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "support/channels_last.hpp"
#include "support/device_test.hpp"
#include "support/views.hpp"

namespace tercet::test {
namespace {

using reference::apply_matrices;
using reference::AxisMatrix;
using enum Interpolation;

// resize with some options, or adaptive_avg_pool2d.
struct Method {
  const char* name;
  ResizeOptions options = {};
  bool is_average = false;

  Array forward(const Array& x, Size2 size) const {
    return is_average ? adaptive_avg_pool2d(x, size) : resize(x, size, options);
  }
  Array backward(const Array& grad, const Shape& shape) const {
    return is_average ? adaptive_avg_pool2d_backward(grad, shape)
                      : resize_backward(grad, shape, options);
  }
  AxisMatrix matrix(Index input, Index output) const {
    return is_average ? reference::averaging_matrix(input, output)
                      : reference::interpolation_matrix(input, output, options);
  }
};

constexpr Method kAverage{"average", {}, true};
constexpr Method kSmoothCubic{"antialiased bicubic", {bicubic, false, true}};
constexpr std::array kMethods{Method{"nearest", {nearest}},
                              Method{"bilinear", {bilinear}},
                              Method{"bicubic", {bicubic}},
                              Method{"aligned bilinear", {bilinear, true}},
                              Method{"aligned bicubic", {bicubic, true}},
                              Method{"antialiased bilinear", {bilinear, false, true}},
                              kSmoothCubic,
                              Method{"aligned antialiased bilinear", {bilinear, true, true}},
                              Method{"aligned antialiased bicubic", {bicubic, true, true}},
                              kAverage};

// A weight is off by a few roundings, and a run of at most 128 additions by a few more.
constexpr double kRoundings = 16;

class Resize : public DeviceTest {
 protected:
  static void expect_product(const std::function<Array(const Array&)>& op, const Tensor& x,
                             const AxisMatrix& down, const AxisMatrix& across) {
    Tensor expected = apply_matrices(x, down, across);
    for (Index at = 0, count = expected.size(); x.dtype() == uint8 && at < count; ++at) {
      expected.set(at, std::clamp<Number>(expected[at], 0, 255));
    }
    const Array input = upload(x);
    poison(expected.shape(), x.dtype());
    // In float64 the reference's own positions are off by a rounding of the longer length.
    const Index longest =
        std::max({down.from_length, down.to_length, across.from_length, across.to_length});
    const double error = kRoundings * working_epsilon(x.dtype()) + 2 * double(longest) * 0x1p-52;
    EXPECT_TRUE(close(op(input), x.dtype(), expected,
                      error * pixel_amplitude(x.dtype()) * down.gain() * across.gain()));
  }

  // Checks both passes. The shape is [planes, H, W].
  void check(const Method& method, const Shape& shape, Size2 size, DType dtype = float32) {
    const Shape resized{shape[0], size.height, size.width};
    SCOPED_TRACE(to_string(shape) + " to " + to_string(resized) + ", " + method.name);
    const AxisMatrix down = method.matrix(shape[1], size.height);
    const AxisMatrix across = method.matrix(shape[2], size.width);
    expect_product([&](const Array& x) { return method.forward(x, size); },
                   random.pixels(shape, dtype), down, across);
    if (dtype == uint8) return;
    SCOPED_TRACE("backward");
    expect_product([&](const Array& grad) { return method.backward(grad, shape); },
                   random.pixels(resized, dtype), down.transposed(), across.transposed());
  }
};
TERCET_DEVICE_SUITE(Resize);

TEST_P(Resize, GivesKnownValues) {
  const Array x = upload({{1, 4}, float32, {0, 8, 16, 40}});
  const auto row = [](const std::vector<Number>& values) {
    return Tensor({1, std::ssize(values)}, float32, values);
  };
  EXPECT_TRUE(equal(resize(x, {1, 8}), row({0, 2, 6, 10, 14, 22, 34, 40})));
  EXPECT_TRUE(equal(resize(x, {1, 7}, {.align_corners = true}), row({0, 4, 8, 12, 16, 28, 40})));
  EXPECT_TRUE(equal(resize(x, {1, 6}, {.mode = nearest}), row({0, 8, 8, 16, 40, 40})));
  EXPECT_TRUE(equal(resize(x, {1, 2}, {.mode = bicubic}), row({3.25, 28.75})));
  EXPECT_TRUE(equal(adaptive_avg_pool2d(x, {1, 3}), row({4, 12, 28})));
  EXPECT_TRUE(equal(resize_backward(x, {1, 2}), row({10, 54})));
  EXPECT_TRUE(equal(adaptive_avg_pool2d_backward(x, {1, 5}), row({0, 4, 12, 28, 20})));
}

TEST_P(Resize, MatchesReferenceOnAllSmallSizes) {
  for (const Method& method : kMethods) {
    for (Index from = 1; from <= 7; ++from) {
      for (Index to = 1; to <= 7; ++to) check(method, {3, from, to + 1}, {to, from});
    }
  }
}

TEST_P(Resize, MatchesReferenceOnRandomGeometry) {
  const auto height = [&] { return random.integer(1, random.pick({4, 16, 40})); };
  for (const DType dtype : supported(kPixelDTypes)) {
    for (int round = 0; round < 30 && !HasFailure(); ++round) {
      check(kMethods[round % kMethods.size()], {random.integer(1, 3), height(), random.width()},
            {height(), random.width()}, dtype);
    }
  }
}

TEST_P(Resize, MatchesReferenceOnWideImagesAndManyPlanes) {
  for (const Method& method : {kMethods[2], kSmoothCubic, kAverage}) {
    for (const Index width : {300, 1999, 9001}) check(method, {1, 3, 4500}, {2, width});
  }
  check(kMethods[1], {70'001, 2, 1}, {1, 3});
  check(kAverage, {600, 7, 7}, 1);
  check(kMethods[1], {600, 7, 7}, 14);
}

TEST_P(Resize, MatchesReferenceOnLongThinImages) {
  check(kMethods[2], {1, 1, 40'000}, {2, 35'001});
  check(kMethods[2], {2, 40'000, 1}, {35'001, 2});
  check(kSmoothCubic, {1, 1, 60'000}, {1, 300});
}

TEST_P(Resize, MatchesReferenceOnManyShortPlanes) {
  for (const DType dtype : supported(kPixelDTypes)) {
    for (const Index height : {1, 3, 4, 10, 17}) {
      for (const Method& method : {kMethods[0], kMethods[1], kSmoothCubic})
        check(method, {40, 7, 6}, {height, 5}, dtype);
    }
  }
}

TEST_P(Resize, MatchesReferenceWhenShrinkingByAnyRatio) {
  for (const DType dtype : supported(kPixelDTypes)) {
    for (const Index width : {17, 30, 40, 75, 110, 160}) {
      for (const Method& method : {kMethods[2], kSmoothCubic})
        check(method, {1, 6, 320}, {5, width}, dtype);
    }
  }
}

TEST_P(Resize, MatchesReferenceAtExtremeRatios) {
  for (const Method& method : kMethods) {
    check(method, {2, 131, 150}, 1);
    check(method, {2, 1, 1}, {131, 150});
    check(method, {2, 700, 3}, {3, 5});
    check(method, {1, 3, 2100}, {40, 7});
    check(method, {2, 2, 60}, {50, 3});
    check(method, {1, 1300, 1}, {2, 1});
  }
  for (const DType dtype : supported(kPixelDTypes)) check(kSmoothCubic, {1, 140, 301}, 2, dtype);
}

TEST_P(Resize, KeepsItsAccuracyOverAMillionPixels) {
  const Shape shape{1080, 1920};
  const Array x = full(shape, 0.1, float32, device());
  for (const Method& method : {kMethods[5], kSmoothCubic, kAverage}) {
    EXPECT_TRUE(
        close(method.forward(x, {1, 2}), float32, Tensor::filled({1, 2}, float32, 0.1), 2e-7));
  }
  EXPECT_TRUE(
      close(resize_backward(x, {1, 1}), float32, Tensor::filled({1, 1}, float32, 207'360), 0.4));
}

TEST_P(Resize, RoundsNarrowFloatsOnce) {
  for (const DType dtype : {float16, bfloat16}) {
    const Array x = upload(random.pixels({2, 150, 140}, dtype));
    for (const Size2 size : {Size2{61, 203}, Size2{2, 90}}) {
      const Tensor wide = kSmoothCubic.forward(astype(x, float32), size);
      EXPECT_TRUE(identical(kSmoothCubic.forward(x, size), wide.as(dtype)));
    }
  }
}

TEST_P(Resize, FindsTheNearestPixelInIntegers) {
  const Index input = 100'003, output = 99'991;
  Tensor expected({1, output}, float32);
  for (Index at = 0; at < output; ++at) {
    const Index nearest_pixel = (2 * at + 1) * input / (2 * output);
    expected.set(at, nearest_pixel);
  }
  const Array x = upload(Tensor::counting({1, input}, float32));
  EXPECT_TRUE(identical(resize(x, {1, output}, {.mode = nearest}), expected));
}

TEST_P(Resize, PicksNearestPixelsOfEveryWidth) {
  for (const DType dtype : supported(kPixelDTypes)) {
    for (const Index width : {20, 33, 49, 77, 301})
      check(kMethods[0], {2, 3, 100}, {5, width}, dtype);
  }
}

TEST_P(Resize, AgreesWithGridSampleOnWherePixelsLie) {
  const Array x = upload(random.pixels({1, 2, 7, 9}, float32));
  const Array grid = affine_grid(upload({{1, 2, 3}, float32, {1, 0, 0, 0, 1, 0}}), {35, 45});
  EXPECT_TRUE(close(resize(x, {35, 45}), float32,
                    grid_sample(x, grid, {.padding_mode = PaddingMode::border}), 4e-6));
}

TEST_P(Resize, NonFinitePixelsReachOnlyTheirOwnOutputs) {
  for (const Method& method : kMethods) {
    for (const Size2 size : {Size2{9, 31}, Size2{54, 183}, Size2{18, 5}, Size2{3, 2}}) {
      SCOPED_TRACE(method.name + (" to " + to_string({size.height, size.width})));
      const Shape shape{2, 18, size.width == 2 ? 601 : 61};
      const AxisMatrix down = method.matrix(shape[1], size.height);
      const AxisMatrix across = method.matrix(shape[2], size.width);
      const auto spoiled = [&](const Shape& of) {
        Tensor x = random.pixels(of, float32);
        x.set(random.integer(0, x.size() / 2 - 1), kNaN);
        x.set(x.size() / 2 + (of[1] / 2) * of[2] + random.integer(0, of[2] - 1), kInfinity);
        return x;
      };
      expect_product([&](const Array& x) { return method.forward(x, size); }, spoiled(shape), down,
                     across);
      expect_product([&](const Array& grad) { return method.backward(grad, shape); },
                     spoiled({2, size.height, size.width}), down.transposed(), across.transposed());
    }
  }
}

TEST_P(Resize, BackwardKeepsSmallGradientsBesideHugeOnes) {
  const Shape shape{1, 24, 40};
  Tensor grad = random.uniform({1, 37, 71}, float32), sizes = grad;
  for (Index at = 0; at < grad.size(); ++at) {
    grad.set(at, std::ldexp(grad[at], static_cast<int>(at % 71 * 3 - 105)));
    sizes.set(at, std::abs(grad[at]));
  }
  for (const Method& method : kMethods) {
    const AxisMatrix down = method.matrix(24, 37).transposed();
    const AxisMatrix across = method.matrix(40, 71).transposed();
    const Tensor actual = method.backward(upload(grad), shape);
    const Tensor expected = apply_matrices(grad, down, across);
    const Tensor terms = apply_matrices(sizes, down.pattern(), across.pattern());
    for (Index at = 0; at < actual.size(); ++at) {
      ASSERT_LE(std::abs(actual[at] - expected[at]), 4 * working_epsilon(float32) * terms[at])
          << method.name << ", pixel " << at;
    }
  }
}

TEST_P(Resize, BackwardMatchesFiniteDifferences) {
  if (supported(std::array{float64}).empty()) GTEST_SKIP() << "the device has no float64";
  const Shape shape{7, 4};
  const Tensor x = random.uniform(shape, float64), grad = random.uniform({3, 9}, float64);
  for (const Method& method : kMethods) {
    const auto loss = [&](Index at, double step) {
      Tensor moved = x;
      moved.set(at, x[at] + step);
      const Tensor y = method.forward(upload(moved), {3, 9});
      Number total = 0;
      for (Index output = 0; output < y.size(); ++output) total += y[output] * grad[output];
      return total;
    };
    Tensor slopes(shape, float64);
    for (Index at = 0; at < x.size(); ++at)
      slopes.set(at, (loss(at, 1e-3) - loss(at, -1e-3)) / 2e-3);
    EXPECT_TRUE(close(method.backward(upload(grad), shape), float64, slopes, 1e-11)) << method.name;
  }
}

TEST_P(Resize, IsTheSameOnViews) {
  for (const Method& method : {kMethods[2], kAverage}) {
    expect_same_on_views(device(), {random.pixels({2, 3, 8, 36}, float32)}, {0},
                         [&](const auto& in) {
                           return Arrays{method.forward(in[0], {11, 19}), method.forward(in[0], 1),
                                         method.backward(in[0], {in[0].shape()[0], 3, 13, 5})};
                         });
  }
}

// Both passes, whose results keep the layout.
void expect_same_channels_last(const Method& method, const Array& x, Size2 size) {
  SCOPED_TRACE(to_string(x.shape()) + " to " + to_string({size.height, size.width}) + ", " +
               method.name);
  const auto expect_same = [](const Array& planar, const auto& op) {
    const Array actual = op(channels_last(planar));
    EXPECT_TRUE(identical(actual, op(planar)));
    const bool shows_its_layout = planar.shape()[2] * planar.shape()[3] > 1;
    EXPECT_TRUE(is_channels_last(actual) || !shows_its_layout);
  };
  expect_same(x, [&](const Array& in) { return method.forward(in, size); });
  if (x.dtype() == uint8) return;
  expect_same(method.forward(x, size),
              [&](const Array& grad) { return method.backward(grad, x.shape()); });
}

TEST_P(Resize, KeepsChannelsLast) {
  for (const DType dtype : supported(kPixelDTypes)) {
    for (int round = 0; round < 40 && !HasFailure(); ++round) {
      const Index channels = random.pick({2, 3, 4, 7, 16, 21, 70});
      const auto side = [&] {
        return random.integer(2, random.pick({5, 20, 300 / int(channels)}));
      };
      const Array x =
          upload(random.pixels({random.integer(1, 2), channels, side(), side()}, dtype));
      expect_same_channels_last(kMethods[round % kMethods.size()], x, {side(), side()});
    }
  }
}

TEST_P(Resize, KeepsChannelsLastAtExtremeRatios) {
  for (const Index channels : {3, 37}) {
    Tensor values = random.pixels({2, channels, 140, 150}, float32);
    values.set(70 * 150 + 75, kNaN);
    const Array x = upload(values);
    for (const Method& method : {kMethods[0], kMethods[1], kSmoothCubic, kAverage}) {
      for (const Size2 size : {Size2{1, 1}, Size2{1, 9}, Size2{30, 1}, Size2{5, 6}}) {
        expect_same_channels_last(method, x, size);
      }
    }
    expect_same_channels_last(kMethods[2], upload(random.pixels({1, channels, 3, 2500}, uint8)),
                              {4, 2900});
  }
}

TEST_P(Resize, AveragesWholePlanesOfEverySize) {
  for (const DType dtype : supported(kPixelDTypes)) {
    for (const Index width : {1, 2, 5, 7, 9, 40, 700}) {
      check(kAverage, {19, 7, width}, 1, dtype);
      expect_same_channels_last(kAverage, upload(random.pixels({2, 19, 7, width}, dtype)), {1, 1});
    }
  }
  EXPECT_TRUE(equal(adaptive_avg_pool2d(ones({2, 7, 7}, float32, device()), 1),
                    Tensor::filled({2, 1, 1}, float32, 1)));
}

TEST_P(Resize, IsRepeatable) {
  const Array x = upload(random.pixels({3, 197, 331}, float32));
  for (const Method& method : {kMethods[1], kSmoothCubic, kAverage}) {
    expect_repeatable([&] {
      return Arrays{method.forward(x, {90, 401}), method.forward(x, 1),
                    method.backward(x, {3, 60, 500}), method.backward(x, {3, 1, 2})};
    });
  }
}

TEST_P(Resize, AnEmptyGradientGivesZeros) {
  const Array grad = zeros({2, 0, 3}, float32, device());
  EXPECT_TRUE(identical(resize_backward(grad, {2, 4, 5}), Tensor({2, 4, 5}, float32)));
  EXPECT_TRUE(identical(adaptive_avg_pool2d_backward(grad, {2, 0, 5}), Tensor({2, 0, 5}, float32)));
}

TEST_P(Resize, RefusesBadArguments) {
  const Array x = zeros({2, 3, 3}, float32, device());
  EXPECT_ERROR(value, "resize: x must be [..., H, W], but its shape is 18",
               resize(reshape(x, {18}), 2));
  EXPECT_ERROR(type, "resize: x must have a float dtype or uint8, not int32",
               resize(astype(x, int32), 2));
  EXPECT_ERROR(value, "resize: size must not be negative, but is 2x-1", resize(x, {2, -1}));
  EXPECT_EQ(adaptive_avg_pool2d(x, {2, 0}).size(), 0);
  EXPECT_ERROR(value, "resize: size is 100000x100000, past the limit", resize(x, 100'000));
  EXPECT_ERROR(value, "resize: mode must be", resize(x, 2, {.mode = Interpolation{7}}));
  EXPECT_ERROR(value, "resize: antialias needs mode bilinear or bicubic, not nearest",
               resize(x, 2, {.mode = nearest, .antialias = true}));
  EXPECT_ERROR(value, "resize_backward: align_corners needs mode bilinear or bicubic",
               resize_backward(x, {2, 1, 1}, {.mode = nearest, .align_corners = true}));
  EXPECT_ERROR(value, "adaptive_avg_pool2d: x must have at least one pixel in a plane",
               adaptive_avg_pool2d(zeros({2, 0, 3}, float32, device()), 1));
  EXPECT_ERROR(value, "adaptive_avg_pool2d: output_size must not be negative, but is -1x-1",
               adaptive_avg_pool2d(x, -1));
  EXPECT_ERROR(type, "resize_backward: grad must have a float dtype, not uint8",
               resize_backward(astype(x, uint8), {2, 4, 4}));
  EXPECT_ERROR(value, "input_shape must be grad's 2x3x3 but for its last two extents, not 4x4",
               resize_backward(x, {4, 4}));
  EXPECT_ERROR(value, "input_shape must be [..., H, W], with no negative extent, not 2x-4x-4",
               adaptive_avg_pool2d_backward(x, {2, -4, -4}));
  EXPECT_ERROR(value, "input_shape's plane is 1x4294967296, past the limit",
               adaptive_avg_pool2d_backward(x, {2, 1, Index{1} << 32}));
  EXPECT_ERROR(value, "is too large: the limit is 2^58 elements",
               adaptive_avg_pool2d_backward(x, {Index{1} << 62, 4, 4}));
}

}  // namespace
}  // namespace tercet::test
