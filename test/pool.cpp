#include "reference/window.hpp"
#include "support/device_test.hpp"
#include "support/views.hpp"
#include "support/windows.hpp"

namespace tercet::test {
namespace {

// Values alone, then values and indices for each index dtype.
Arrays run_all(const Array& x, const Window& window) {
  MaxPoolOptions options{.kernel_size = window.size,
                         .stride = window.stride,
                         .padding = window.padding,
                         .dilation = window.dilation,
                         .ceil_mode = window.ceil_mode};
  const MaxPoolResult wide = max_pool2d_with_argmax(x, options);
  options.index_dtype = int32;
  const MaxPoolResult narrow = max_pool2d_with_argmax(x, options);
  return {max_pool2d(x, options), wide.values, wide.indices, narrow.values, narrow.indices};
}

class MaxPool : public DeviceTest {
 protected:
  static void check(const Tensor& x, const Window& window) {
    SCOPED_TRACE(testing::Message() << WindowCase({x.shape(), window}));
    const Array input = upload(x);
    const std::optional<reference::Maxima> expected = reference::max_pool(x, window);
    if (!expected) {
      EXPECT_ERROR(value, "would hold only padding", run_all(input, window));
      return;
    }
    for (const DType dtype : {x.dtype(), int32, int64}) poison(expected->values.shape(), dtype);
    const Arrays outputs = run_all(input, window);
    EXPECT_TRUE(equal(outputs[0], expected->values)) << "without indices";
    EXPECT_TRUE(equal(outputs[1], expected->values)) << "with int64 indices";
    EXPECT_TRUE(equal(outputs[2], expected->indices));
    EXPECT_TRUE(equal(outputs[3], expected->values)) << "with int32 indices";
    EXPECT_TRUE(equal(outputs[4], expected->indices.as(int32)));
  }
};
TERCET_DEVICE_SUITE(MaxPool);

TEST_P(MaxPool, IndicesCountWithinEachPlane) {
  const Array x = upload({{2, 1, 2, 4}, float32, {1, 2, 8, 4, 5, 6, 7, 3, 9, 0, 0, 0, 0, 0, 0, 7}});
  const auto [values, indices] = max_pool2d_with_argmax(x, {.kernel_size = 2});
  EXPECT_TRUE(equal(values, {{2, 1, 1, 2}, float32, {6, 8, 9, 7}}));
  EXPECT_TRUE(equal(indices, {{2, 1, 1, 2}, int64, {5, 2, 0, 7}}));
}

TEST_P(MaxPool, TheDefaultStrideFollowsAChangedKernelSize) {
  MaxPoolOptions options{.kernel_size = 2};
  options.kernel_size = {3, 4};
  EXPECT_EQ(max_pool2d(upload(random.pixels({12, 12}, float32)), options).shape(), (Shape{4, 3}));
}

// So many that a GPU's threads take several planes each, and the last of them fewer.
TEST_P(MaxPool, MatchesReferenceOnMillionsOfWindows) {
  check(random.bits({37, 211, 213}, float16), {.size = 2, .padding = {{1, 0}, {0, 1}}});
}

TEST_P(MaxPool, MatchesReferenceOnCommonWindows) {
  for (const DType dtype : supported(kOrderedDTypes)) {
    for (const Window& window : common_windows()) {
      for (const Index width : {8, 112, 135}) check(random.bits({1, 2, 11, width}, dtype), window);
    }
  }
}

TEST_P(MaxPool, MatchesReferenceOnRandomGeometry) {
  for (const DType dtype : supported(kOrderedDTypes)) {
    for (int round = 0; round < (dtype == float32 ? 200 : 30) && !HasFailure(); ++round) {
      const auto [shape, window] = random_window_case(random);
      check(random.bits(shape, dtype), window);
    }
  }
}

TEST_P(MaxPool, MatchesReferenceAtEveryWidth) {
  for (Index width = 1; width <= 135 && !HasFailure(); ++width) {
    for (const DType dtype : {uint8, float16, float32}) {
      for (const Index stride : {1, 2, 3}) {
        check(random.bits({2, 3, width}, dtype), {.size = 3, .stride = stride, .padding = 1});
      }
    }
  }
}

TEST_P(MaxPool, MatchesReferenceOnLargeImagesAndWindows) {
  const Window stem{.size = 3, .stride = 2, .padding = 1};
  for (const DType dtype : {uint8, float32}) {
    check(random.pixels({2, 17, 112, 112}, dtype), stem);
    check(random.pixels({301, 1031}, dtype), stem);
    check(random.pixels({3, 70'001}, dtype), stem);
    check(random.pixels({140'001, 2}, dtype), stem);
    check(random.pixels({2, 300, 270}, dtype), {.size = {290, 260}, .stride = 5});
    check(random.pixels({40, 9000}, dtype), {.size = 2, .stride = {7, 500}, .dilation = {9, 4000}});
  }
}

TEST_P(MaxPool, MatchesReferenceOnWindowsOfFiveTaps) {
  for (const Index stride : {1, 2}) {
    check(random.bits({2, 21, 37}, float32), {.size = 5, .stride = stride, .padding = {2, {4, 1}}});
  }
}

// A CPU takes these in blocks, and the rest one by one.
TEST_P(MaxPool, MatchesReferenceOnManySmallPlanes) {
  for (const DType dtype : supported(kOrderedDTypes)) {
    check(random.bits({150, 7, 9}, dtype), {.size = 4, .padding = 1});
  }
}

TEST_P(MaxPool, KeepsTheBitsOfANaN) {
  for (const DType dtype : supported(kFloatDTypes)) {
    const Tensor x = random.bits({3, 70, 300}, dtype);
    EXPECT_TRUE(identical(max_pool2d(upload(x), {.kernel_size = 1}), x));
  }
}

TEST_P(MaxPool, FindsALoneMaximumAtTheEndOfAHugeWindow) {
  // Its place in the window fits neither 8 nor 16 bits.
  for (const DType dtype : {int8, float16, float32}) {
    Tensor x({300, 301}, dtype);
    x.set(x.size() - 2, 1);
    check(x, {.size = {300, 301}});
  }
}

TEST_P(MaxPool, TakesMoreThan65535Planes) {
  check(random.bits({70'001, 2, 3}, float32), {.size = 2});
}

TEST_P(MaxPool, FirstOfEqualMaximaWins) {
  for (const DType dtype : supported(kOrderedDTypes)) {
    for (const Window& window : common_windows()) {
      check(random.choices({2, 9, 70}, dtype, {1, 2, 3}), window);
    }
  }
}

TEST_P(MaxPool, FirstOfTwoZerosWinsWhateverItsSign) {
  for (const DType dtype : supported(kFloatDTypes)) {
    for (const Window& window : common_windows()) {
      check(random.choices({2, 9, 70}, dtype, {-1, -0.0, 0.0}), window);
    }
  }
}

TEST_P(MaxPool, FirstNaNBeatsEverything) {
  for (const DType dtype : supported(kFloatDTypes)) {
    const std::vector<Number> values{kNaN, -kNaN, kInfinity, -kInfinity, -1, 1, 2, 3, 4, 5, 6, 7};
    for (const Window& window : common_windows()) {
      check(random.choices({2, 9, 70}, dtype, values), window);
    }
  }
}

TEST_P(MaxPool, TellsNeighboursApartAtTheEndsOfEachIntegerRange) {
  for (const DType dtype : supported(kOrderedDTypes)) {
    if (!is_integer(dtype)) continue;
    const Number low = lowest(dtype);
    const Number high = highest(dtype);
    check(random.choices({9, 70}, dtype, {low, low + 1, high - 1, high}), {.size = {1, 2}});
  }
}

TEST_P(MaxPool, AWindowOfOneExtremeValueGivesItsFirstRealElement) {
  for (const DType dtype : supported(kOrderedDTypes)) {
    for (const Number value : {Number{kNaN}, Number{-kInfinity}, lowest(dtype)}) {
      const Array x = upload(Tensor::filled({1, 2, 3, 3}, dtype, value));
      const Arrays outputs = run_all(x, {.size = 2, .stride = 2, .padding = 1});
      EXPECT_TRUE(equal(outputs[0], Tensor::filled({1, 2, 2, 2}, dtype, value)));
      EXPECT_TRUE(equal(outputs[1], Tensor::filled({1, 2, 2, 2}, dtype, value)));
      EXPECT_TRUE(equal(outputs[2], {{1, 2, 2, 2}, int64, {0, 1, 3, 4, 0, 1, 3, 4}}));
      check(Tensor::filled({2, 7, 70}, dtype, value), {.size = 3, .stride = 2, .padding = 1});
      check(Tensor::filled({2, 7, 70}, dtype, value), {.size = 3, .padding = 3, .dilation = 2});
    }
  }
}

TEST_P(MaxPool, CeilModeDropsAWindowThatStartsInThePadding) {
  const Array x = upload({{1, 5}, float32, {-1, -2, -3, -4, -5}});
  EXPECT_TRUE(equal(max_pool2d(x, {.kernel_size = 3, .stride = 3, .padding = 1, .ceil_mode = true}),
                    {{1, 2}, float32, {-1, -3}}));
}

TEST_P(MaxPool, IsTheSameOnViews) {
  for (const DType dtype : supported(std::array{uint8, float16, float32, float64})) {
    for (const Window& window : {Window{2, 2}, Window{3, 2, 1}}) {
      expect_same_on_views(device(), {random.pixels({2, 3, 8, 72}, dtype)}, {0},
                           [&](const Arrays& in) { return run_all(in[0], window); });
    }
  }
}

TEST_P(MaxPool, IsRepeatable) {
  const Array x = upload(random.choices({2, 9, 197, 231}, float32, {1, 2, 3, 4, 5}));
  expect_repeatable([&] { return run_all(x, {.size = 3, .stride = 2, .padding = 1}); });
}

TEST_P(MaxPool, RefusesAWindowWithNoRealElement) {
  const Array row = zeros({1, 9}, float32, device());
  EXPECT_ERROR(
      value, "max_pool2d: a 3x3 window with dilation 2x2 does not fit a 1x9 image",
      max_pool2d(row,
                 {.kernel_size = 3, .stride = 6, .padding = 1, .dilation = 2, .ceil_mode = true}));
  EXPECT_ERROR(value,
               "max_pool2d: a 2x2 window with dilation 2x2 would hold only padding somewhere on a "
               "1x9 image with padding 1",
               max_pool2d(row, {.kernel_size = 2, .padding = 1, .dilation = 2}));
  EXPECT_ERROR(value, "max_pool2d_with_argmax: a 1x2 window would hold only padding",
               max_pool2d_with_argmax(row, {.kernel_size = {1, 2}, .padding = {0, {2, 0}}}));
}

TEST_P(MaxPool, RefusesBadArguments) {
  const Array x = zeros({3, 3}, float32, device());
  EXPECT_ERROR(value, "max_pool2d: a 5x5 window does not fit a 3x3 image with padding 0",
               max_pool2d(x, {.kernel_size = 5}));
  EXPECT_ERROR(value, "max_pool2d: kernel_size must be from 1 to 1073741823, not 0x0",
               max_pool2d(x, {}));
  EXPECT_ERROR(value, "max_pool2d: stride must be from 1 to 1073741823, not -2x-2",
               max_pool2d(x, {.kernel_size = 2, .stride = -2}));
  EXPECT_ERROR(value, "max_pool2d: x must be [..., H, W], but its shape is 0-d",
               max_pool2d(zeros({}, float32, device()), {.kernel_size = 1}));
  EXPECT_ERROR(type, "max_pool2d: x must have an integer or float dtype, not bool",
               max_pool2d(zeros({3, 3}, bool_, device()), {.kernel_size = 1}));
  EXPECT_ERROR(type, "max_pool2d: x must have an integer or float dtype, not complex64",
               max_pool2d(zeros({3, 3}, complex64, device()), {.kernel_size = 1}));
  EXPECT_ERROR(type, "max_pool2d_with_argmax: index_dtype must be int32 or int64, not uint8",
               max_pool2d_with_argmax(x, {.kernel_size = 1, .index_dtype = uint8}));
  EXPECT_ERROR(
      value, "max_pool2d: the image is 50000x50000, past the limit",
      max_pool2d(broadcast_to(zeros({}, uint8, device()), {50'000, 50'000}), {.kernel_size = 2}));
}

}  // namespace
}  // namespace tercet::test
