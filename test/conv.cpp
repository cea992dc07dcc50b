#include "tercet/conv.hpp"

#include <optional>

#include "reference/matmul.hpp"
#include "support/device_test.hpp"
#include "support/process.hpp"
#include "support/products.hpp"
#include "support/views.hpp"
#include "support/windows.hpp"

namespace tercet::test {
namespace {

constexpr Index kMebibyte = 1 << 20;

// Few filters in a group take one direct kernel. More take another, or unfold and a matrix product.
struct Layer {
  Shape shape;  // [N, C, H, W]
  Window window;
  Index filters;
  Index groups = 1;
  bool has_bias = true;
};

class Conv2d : public DeviceTest {
 protected:
  static void check(const Tensor& x, const Tensor& weight, const std::optional<Tensor>& bias,
                    const Window& window, Index groups) {
    const Tensor expected = reference::conv2d(x, weight, bias, window, groups);
    const Array images = upload(x), weights = upload(weight);
    const Conv2dOptions options{bias ? std::optional(upload(*bias)) : std::nullopt, window.stride,
                                window.padding, window.dilation, groups};
    poison(expected.shape(), x.dtype());
    EXPECT_TRUE(is_rounded_from(conv2d(images, weights, options), x.dtype(), expected));
  }

  void check(const Layer& layer, DType dtype = float32) {
    const WindowCase geometry{layer.shape, layer.window};
    SCOPED_TRACE(testing::Message()
                 << geometry << ", " << layer.filters << " filters in " << layer.groups);
    const Size2 size = layer.window.size;
    const Shape weights{layer.filters, layer.shape[1] / layer.groups, size.height, size.width};
    std::optional<Tensor> bias;
    if (layer.has_bias) bias = exact_factors(random, {layer.filters}, dtype);
    check(exact_factors(random, layer.shape, dtype), exact_factors(random, weights, dtype), bias,
          layer.window, layer.groups);
  }

  static Array blank(const Shape& shape, DType dtype = float32) {
    return zeros(shape, dtype, device());
  }

  // The most memory that the call takes beside its result. It must be the process's peak so far.
  static Index scratch_of(const Array& x, const Array& weight, const Conv2dOptions& options) {
    const Array result = conv2d(x, weight, options);
    return memory_info(device()).peak - memory_info(device()).in_use;
  }
};
TERCET_DEVICE_SUITE(Conv2d);

TEST_P(Conv2d, CorrelatesWithoutFlippingTheKernel) {
  const Array x = upload({{1, 2, 3}, float32, {1, 2, 3, 4, 5, 6}});
  const Array weight = upload({{1, 1, 2, 2}, float32, {1000, 100, 10, 1}});
  EXPECT_TRUE(equal(conv2d(x, weight), {{1, 1, 2}, float32, {1245, 2356}}));
  EXPECT_TRUE(equal(conv2d(x, weight, {.bias = upload({{1}, float32, {0.5}}), .stride = 2}),
                    {{1, 1, 1}, float32, {1245.5}}));
}

// The sums pass 256, so bfloat16 also shows a bias that is added after rounding.
TEST_P(Conv2d, TakesEveryFloatDType) {
  for (const DType dtype : supported(kFloatDTypes)) {
    for (const Index filters : {2, 20}) {
      check({{2, 300, 7, 9}, {.size = 3, .stride = {1, 2}, .padding = 1}, filters}, dtype);
    }
    check({{2, 6, 7, 9}, {.size = 1}, 20}, dtype);
  }
}

TEST_P(Conv2d, MatchesReferenceOnCommonLayers) {
  for (Window window : common_windows()) {
    window.ceil_mode = false;
    check({{2, 6, 17, 28}, window, 24});
    check({{2, 6, 17, 28}, window, 18, 3, false});
  }
}

// To either side of a tile of filters and of windows, and of a step of channels.
TEST_P(Conv2d, MatchesReferenceOnLayersWithManyFilters) {
  check({{3, 8, 9, 15}, {.size = 3, .padding = 1}, 64});
  check({{2, 21, 12, 11}, {.size = 3, .stride = {2, 1}, .padding = {{2, 0}, {1, 1}}}, 141});
  check({{5, 26, 7, 7}, {.size = {2, 3}, .padding = 1, .dilation = 2}, 100, 2, false});
  check({{1, 40, 31, 40}, {.size = {1, 5}, .stride = {1, 3}, .padding = 2}, 33});
  check({{1, 70, 20, 30}, {.size = 3}, 9});
}

TEST_P(Conv2d, MatchesReferenceOnDepthwiseLayers) {
  for (Window window : common_windows()) {
    window.ceil_mode = false;
    check({{2, 5, 14, 14}, window, 5, 5});
    check({{1, 3, 70, 131}, window, 6, 3, false});
    check({{2, 8, 9, 10}, window, 8, 2});
  }
}

TEST_P(Conv2d, MatchesReferenceOnRandomGeometry) {
  for (int round = 0; round < 120 && !HasFailure(); ++round) {
    WindowCase given = random_window_case(random);
    given.window.ceil_mode = false;
    const Size2 count = reference::count_windows({given.shape[2], given.shape[3]}, given.window);
    if (count.height * count.width == 0) continue;
    const Index groups = random.one_in(2) ? given.shape[1] : 1;
    check(
        {given.shape, given.window, groups * random.pick({1, 3, 5, 18}), groups, random.one_in(2)});
  }
}

TEST_P(Conv2d, TakesKernelsOfOnePixel) {
  check({{3, 20, 9, 11}, {.size = 1, .stride = {2, 3}}, 30});
  check({{3, 20, 8, 8}, {.size = 1, .stride = 2, .padding = {{0, 1}, {0, 0}}}, 30});
  check({{3, 20, 8, 8}, {.size = 1, .padding = 1}, 30});
  check({{40, 20, 1, 1}, {.size = 1}, 30});
  check({{40, 20, 1, 1}, {.size = 1}, 36, 2});
}

// Each unfolds to more than the 8 MiB that a small input may take at a time.
TEST_P(Conv2d, WorksInChunksOfImagesRowsAndColumns) {
  check({{5, 2, 60, 61}, {.size = 9, .padding = 4}, 5});
  check({{2, 2, 250, 121}, {.size = 9, .stride = {2, 1}, .padding = 4}, 5});
  check({{1, 2, 2, 40'001}, {.size = {2, 33}, .stride = {1, 2}, .padding = {{1, 0}, {7, 2}}}, 5});
}

// Unfolded whole, each of these would take 49 MiB.
TEST_P(Conv2d, KeepsItsScratchMemoryBounded) {
  for (const Shape& shape : {Shape{16, 4, 64, 64}, Shape{1, 4, 256, 256}, Shape{1, 4, 1, 65'536}}) {
    expect_with_variable("TERCET_MEMORY_CACHE_MB", "0", [&] {
      // 8 MiB of windows, and what a matrix product takes.
      EXPECT_LE(scratch_of(blank(shape), blank({8, 4, 7, 7}), {.padding = 3}), 16 * kMebibyte);
    });
  }
}

TEST_P(Conv2d, UnfoldsNeitherDepthwiseLayersNorKernelsOfOnePixel) {
  expect_with_variable("TERCET_MEMORY_CACHE_MB", "0", [] {
    const Array x = blank({16, 16, 128, 128});
    EXPECT_EQ(scratch_of(x, blank({16, 1, 3, 3}), {.padding = 1, .groups = 16}), 0);
    EXPECT_LE(scratch_of(x, blank({16, 16, 1, 1}), {}), 4 * kMebibyte) << "cuBLAS takes that";
  });
}

TEST_P(Conv2d, TakesAnyView) {
  struct Case {
    Index filters, side;
  };
  for (const Case& given : {Case{4, 3}, Case{20, 3}, Case{20, 1}}) {
    const Shape weights{given.filters, 3, given.side, given.side};
    // Nothing is negative, so no sum is a zero whose sign could differ.
    const auto positive = [&](const Shape& shape) {
      return random.choices(shape, float32, {1, 2, 3, 5});
    };
    expect_same_on_views(device(),
                         {positive({2, 6, 9, 10}), positive(weights), positive({given.filters})},
                         {0}, [](const Arrays& in) {
                           return Arrays{conv2d(in[0], in[1], {.bias = in[2], .groups = 2})};
                         });
  }
}

TEST_P(Conv2d, SpreadsNaNAndInfinityOnlyOverTheirWindows) {
  for (const Index filters : {2, 20}) {
    Tensor x = exact_factors(random, {2, 2, 9, 10}, float32);
    Tensor weight = exact_factors(random, {filters, 2, 3, 3}, float32);
    x.set(19, kNaN);
    x.set(200, kInfinity);
    weight.set(0, -kInfinity);  // Makes NaN of the padding.
    check(x, weight, std::nullopt, {.size = 3, .padding = 1}, 1);
  }
}

TEST_P(Conv2d, GivesTheBiasWhereThereIsNothingToSum) {
  check({{2, 0, 4, 5}, {.size = 3}, 3});
  check({{2, 0, 4, 5}, {.size = 3}, 3, 1, false});
  check({{2, 3, 0, 5}, {.size = 1, .padding = 1}, 3});
  check({{0, 3, 4, 5}, {.size = 3}, 3});
  check({{2, 3, 4, 5}, {.size = 3}, 0});
}

TEST_P(Conv2d, RefusesBadArguments) {
  const Array x = blank({1, 4, 5, 5}), weight = blank({6, 4, 3, 3});
  EXPECT_ERROR(value, "conv2d: x must be [N, C, H, W] or [C, H, W]", conv2d(blank({5, 5}), weight));
  EXPECT_ERROR(type, "x must have a float dtype", conv2d(blank({4, 5, 5}, uint8), weight));
  EXPECT_ERROR(type, "weight must be float16 like x", conv2d(blank({4, 5, 5}, float16), weight));
  EXPECT_ERROR(value, "weight must be [O, C / groups, kh, kw]", conv2d(x, blank({3, 3})));
  EXPECT_ERROR(value, "weight must be [O, 2, kh, kw]", conv2d(x, weight, {.groups = 2}));
  EXPECT_ERROR(value, "6 filters of weight, but is 4", conv2d(x, weight, {.groups = 4}));
  EXPECT_ERROR(value, "groups must be positive", conv2d(x, weight, {.groups = 0}));
  EXPECT_ERROR(value, "bias must be [6]", conv2d(x, weight, {.bias = blank({1})}));
  EXPECT_ERROR(type, "bias must be float32", conv2d(x, weight, {.bias = blank({6}, int32)}));
  EXPECT_ERROR(value, "stride must be from 1", conv2d(x, weight, {.stride = 0}));
  EXPECT_ERROR(value, "the kernel size of weight must be", conv2d(x, blank({6, 4, 0, 3})));
  EXPECT_ERROR(value, "does not fit a 5x5 image", conv2d(x, weight, {.dilation = 3}));
  if (is_cpu()) return;
  EXPECT_ERROR(value, "weight is on cpu", conv2d(x, weight.to_device("cpu")));
}

}  // namespace
}  // namespace tercet::test
