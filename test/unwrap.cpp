#include "reference/view.hpp"
#include "reference/window.hpp"
#include "support/device_test.hpp"
#include "support/views.hpp"
#include "support/windows.hpp"

namespace tercet::test {
namespace {

Array run_unwrap(const Array& x, const Window& window) {
  return unwrap(x, {.window = window.size,
                    .stride = window.stride,
                    .padding = window.padding,
                    .dilation = window.dilation,
                    .ceil_mode = window.ceil_mode});
}

Array run_unfold(const Array& x, const Window& window) {
  return unfold(x, {.kernel_size = window.size,
                    .stride = window.stride,
                    .padding = window.padding,
                    .dilation = window.dilation,
                    .ceil_mode = window.ceil_mode});
}

class Unwrap : public DeviceTest {
 protected:
  // Checks both unwrap and unfold.
  void check(const WindowCase& given, DType dtype) {
    SCOPED_TRACE(testing::Message() << given);
    const Tensor x = random.bits(given.shape, dtype);
    const Array input = upload(x);

    const Tensor patches = reference::unwrap(x, given.window);
    poison(patches.shape(), dtype);
    EXPECT_TRUE(identical(run_unwrap(input, given.window), patches));

    const Tensor columns = reference::unfold(x, given.window);
    poison(columns.shape(), dtype);
    EXPECT_TRUE(identical(run_unfold(input, given.window), columns));
  }
};
TERCET_DEVICE_SUITE(Unwrap);

TEST_P(Unwrap, LaysPatchesOutAsRowsAndUnfoldAsColumns) {
  const Array x = upload({{1, 2, 3}, float32, {1, 2, 3, 4, 5, 6}});
  EXPECT_TRUE(equal(unwrap(x, {.window = 2}), {{1, 2, 4}, float32, {1, 2, 4, 5, 2, 3, 5, 6}}));
  EXPECT_TRUE(equal(unfold(x, {.kernel_size = 2}), {{4, 2}, float32, {1, 2, 2, 3, 4, 5, 5, 6}}));
}

TEST_P(Unwrap, TakesEveryDType) {
  for (const DType dtype : supported(kAllDTypes)) {
    check({{2, 3, 9, 71}, {.size = 3, .stride = 2, .padding = 1}}, dtype);
  }
}

TEST_P(Unwrap, MatchesReferenceOnCommonWindows) {
  for (const DType dtype : supported(kDTypeOfEachWidth)) {
    for (const Window& window : common_windows()) {
      for (const Index width : {8, 56, 129}) check({{1, 3, 11, width}, window}, dtype);
    }
  }
}

TEST_P(Unwrap, MatchesReferenceOnRandomGeometry) {
  for (const DType dtype : supported(kDTypeOfEachWidth)) {
    for (int round = 0; round < 60 && !HasFailure(); ++round) {
      check(random_window_case(random), dtype);
    }
  }
}

TEST_P(Unwrap, MatchesReferenceAtEveryWidth) {
  for (Index width = 1; width <= 135 && !HasFailure(); ++width) {
    for (const DType dtype : {uint8, float32}) {
      check({{1, 2, 3, width}, {.size = 3, .stride = 1 + width % 4, .padding = 1}}, dtype);
    }
  }
}

TEST_P(Unwrap, MatchesReferenceOnLargeImagesAndWindows) {
  check({{2, 17, 56, 56}, {.size = 3, .padding = 1}}, float32);
  check({{1, 1, 260, 1030}, {.size = 8, .stride = 4}}, float32);
  check({{1, 7, 331, 332}, {.size = {5, 1}, .padding = {2, 0}}}, uint8);
  check({{1, 1, 3, 40'001}, {.size = 3, .padding = 1}}, uint8);
  check({{1, 1, 70'001, 2}, {.size = {3, 2}, .padding = {1, 0}}}, float32);
  check({{1, 2, 150, 170}, {.size = {140, 161}, .stride = 5}}, float32);
  check({{1, 1, 40, 9000}, {.size = 2, .stride = {7, 500}, .dilation = {30, 4000}}}, float32);
}

TEST_P(Unwrap, TakesWideWindowsAtAStride) {
  for (const DType dtype : supported(kDTypeOfEachWidth)) {
    check({{1, 2, 21, 523}, {.size = 9, .stride = 4, .padding = 4}}, dtype);
    check({{1, 2, 12, 400}, {.size = 7, .stride = 3}}, dtype);
  }
  check({{1, 1, 9, 9001}, {.size = 8, .stride = {1, 4}}}, float32);
}

TEST_P(Unwrap, TakesWindowsThatAreFarApart) {
  for (const DType dtype : {uint8, float32}) {
    check({{1, 2, 50, 700}, {.size = 16, .stride = 16, .padding = 3}}, dtype);
    check({{1, 2, 300, 310}, {.size = 3, .stride = 9, .padding = 120, .dilation = 120}}, dtype);
    check({{1, 2, 5, 6}, {.size = 3, .stride = 2000, .padding = 4000, .dilation = 2}}, dtype);
  }
}

TEST_P(Unwrap, TakesMoreThan65535Planes) {
  check({{70'001, 1, 3, 2}, {.size = 2}}, uint8);
  check({{1, 70'001, 2, 3}, {.size = 2}}, float32);
}

TEST_P(Unwrap, KeepsLeadingAxes) {
  const Tensor plane = random.bits({5, 6}, float32);
  EXPECT_TRUE(
      identical(unwrap(upload(plane), {.window = 2}), reference::unwrap(plane, {.size = 2})));
  check({{3, 5, 6}, {.size = 2}}, float32);
  check({{2, 1, 2, 1, 2, 3, 5, 6}, {.size = 2}}, float32);
}

TEST_P(Unwrap, CeilModeFillsTheOverhangWithZeros) {
  const Array x = upload({{1, 5}, float32, {1, 2, 3, 4, 5}});
  EXPECT_TRUE(equal(unwrap(x, {.window = {1, 2}, .stride = 2, .ceil_mode = true}),
                    {{3, 2}, float32, {1, 2, 3, 4, 5, 0}}));
}

TEST_P(Unwrap, CeilModeDropsAWindowThatStartsInThePadding) {
  const Array x = upload({{1, 5}, float32, {1, 2, 3, 4, 5}});
  EXPECT_TRUE(
      equal(unwrap(x, {.window = {1, 3}, .stride = 3, .padding = {0, 1}, .ceil_mode = true}),
            {{2, 3}, float32, {0, 1, 2, 3, 4, 5}}));
}

TEST_P(Unwrap, CeilModeGivesOnePatchForAWindowOfTheImagesSize) {
  const Array x = upload(Tensor::counting({4, 6}, float32));
  EXPECT_TRUE(equal(unwrap(x, {.window = {4, 6}, .stride = {4, 6}, .ceil_mode = true}),
                    Tensor::counting({1, 24}, float32)));
}

TEST_P(Unwrap, WindowsOfOnlyPaddingAreZero) {
  check({{1, 2, 2, 3}, {.size = 2, .padding = 40}}, float32);
  check({{1, 2, 0, 3}, {.size = 2, .padding = 1}}, float32);
}

TEST_P(Unwrap, IsTheSameOnViews) {
  for (const DType dtype : supported(kDTypeOfEachWidth)) {
    for (const Window& window : {Window{.size = 3, .padding = 1}, Window{.size = 4, .stride = 4}}) {
      expect_same_on_views(device(), {random.bits({2, 3, 8, 36}, dtype)}, {0}, [&](const auto& in) {
        return Arrays{run_unwrap(in[0], window), run_unfold(in[0], window)};
      });
    }
  }
}

TEST_P(Unwrap, TakesChannelsLast) {
  for (const DType dtype : supported(kDTypeOfEachWidth)) {
    for (const Shape& shape : {Shape{2, 9, 131, 3}, Shape{1, 12, 23, 37}, Shape{2, 7, 7, 80}}) {
      const Tensor pixels = random.bits(shape, dtype);
      const Array x = permute_dims(upload(pixels), {0, 3, 1, 2});
      const Tensor planes = reference::permute_dims(pixels, {0, 3, 1, 2});
      for (const Window& window :
           {Window{.size = 3, .padding = 1}, Window{.size = 2, .stride = 2}}) {
        EXPECT_TRUE(identical(run_unwrap(x, window), reference::unwrap(planes, window)));
        EXPECT_TRUE(identical(run_unfold(x, window), reference::unfold(planes, window)));
      }
    }
  }
}

TEST_P(Unwrap, IsRepeatable) {
  const Array x = upload(random.bits({2, 5, 97, 131}, float32));
  const Window window{.size = 3, .padding = 1};
  expect_repeatable([&] { return Arrays{run_unwrap(x, window), run_unfold(x, window)}; });
}

TEST_P(Unwrap, RefusesBadArguments) {
  const Array x = zeros({1, 3, 3}, float32, device());
  EXPECT_ERROR(value, "unwrap: x must be [..., H, W], but its shape is 9",
               unwrap(reshape(x, {9}), {.window = 1}));
  EXPECT_ERROR(value, "unfold: x must be [N, C, H, W] or [C, H, W], but its shape is 3x3",
               unfold(reshape(x, {3, 3}), {.kernel_size = 1}));
  EXPECT_ERROR(value, "unwrap: window must be from 1 to 1073741823, not 0x0", unwrap(x, {}));
  EXPECT_ERROR(value, "unfold: kernel_size must be from 1 to 1073741823, not 2x-1",
               unfold(x, {.kernel_size = {2, -1}}));
  EXPECT_ERROR(value, "unwrap: stride must be from 1 to 1073741823, not 1x0",
               unwrap(x, {.window = 1, .stride = {1, 0}}));
  EXPECT_ERROR(value, "unwrap: dilation must be from 1 to 1073741823, not 4294967297x4294967297",
               unwrap(x, {.window = 1, .dilation = (Index{1} << 32) + 1}));
  EXPECT_ERROR(value, "unwrap: padding must be from 0 to 1073741823, not ((0, -1), (0, 0))",
               unwrap(x, {.window = 1, .padding = {{0, -1}, 0}}));
  EXPECT_ERROR(value, "unwrap: a 4x1 window does not fit a 3x3 image with padding (0, 2)",
               unwrap(x, {.window = {4, 1}, .padding = {0, 2}, .ceil_mode = true}));
  EXPECT_ERROR(value, "unfold: a 2x2 window with dilation 3x3 does not fit a 3x3 image",
               unfold(x, {.kernel_size = 2, .dilation = 3}));
  EXPECT_ERROR(value, "unwrap: the padded image is 2000003x2000003, past the limit",
               unwrap(x, {.window = 1, .padding = 1'000'000}));
}

}  // namespace
}  // namespace tercet::test
