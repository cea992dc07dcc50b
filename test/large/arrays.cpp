// Arrays of more than 2^31 elements, where a 32-bit index would wrap.
#include <algorithm>
#include <cstdint>
#include <span>

#include "reference/window.hpp"
#include "support/device_test.hpp"

namespace tercet::test {
namespace {

const Shape kShape{190, 64, 64, 2933};

// The first image, the one that holds element 2^31, and the last.
constexpr std::array<Index, 3> kCheckedImages{0, 178, 189};

Array image_of(const Array& batch, Index image) { return slice(batch, 0, {image, image + 1}); }

class Large : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (IsSkipped() || HasFailure()) return;
    std::vector<std::uint64_t> words(product(kShape) / 8);
    for (std::size_t at = 0; at < words.size(); ++at)
      words[at] = (at ^ 77) * at * 0x9e3779b97f4a7c15;
    const auto bytes = std::as_bytes(std::span(words));
    batch = asarray(bytes, kShape, uint8, device());
    for (const Index image : kCheckedImages) {
      Tensor& pixels = images.emplace_back(Shape{1, 64, 64, 2933}, uint8);
      std::ranges::copy(bytes.subspan(image * pixels.size(), pixels.size()),
                        pixels.bytes().begin());
    }
  }

  // For an op that the quick suite has checked on small inputs.
  void expect_same_as_on_single_images(const std::function<Array(const Array&)>& op) {
    const Array whole = op(batch);
    for (std::size_t at = 0; at < images.size(); ++at) {
      EXPECT_TRUE(identical(image_of(whole, kCheckedImages[at]), op(upload(images[at]))))
          << "image " << kCheckedImages[at];
    }
  }

  Array batch;
  std::vector<Tensor> images;
};
TERCET_DEVICE_SUITE(Large);

TEST_P(Large, MaxPool) {
  const Array pooled = max_pool2d(batch, {.kernel_size = 2});
  ASSERT_EQ(pooled.shape(), Shape({190, 64, 32, 1466}));
  for (std::size_t at = 0; at < images.size(); ++at) {
    const auto expected = reference::max_pool(images[at], {.size = 2, .stride = 2});
    EXPECT_TRUE(expected && equal(image_of(pooled, kCheckedImages[at]), expected->values))
        << "image " << kCheckedImages[at];
  }
  expect_same_as_on_single_images([](const Array& x) {
    return max_pool2d_with_argmax(x, {.kernel_size = 4, .index_dtype = int32}).indices;
  });
}

TEST_P(Large, OtherPools) {
  expect_same_as_on_single_images(
      [](const Array& x) { return avg_pool2d(x, {.kernel_size = 3, .stride = 2, .padding = 1}); });
  expect_same_as_on_single_images([](const Array& x) { return adaptive_max_pool2d(x, 7); });
  expect_same_as_on_single_images([](const Array& x) {
    const auto [values, indices] = max_pool2d_with_argmax(x, {.kernel_size = 8});
    return max_unpool2d(values, indices, {64, 2933});
  });
}

TEST_P(Large, PoolingGradients) {
  expect_same_as_on_single_images([](const Array& x) {
    const auto [values, indices] = max_pool2d_with_argmax(x, {.kernel_size = 8});
    return max_pool2d_backward(astype(values, float16), indices, x.shape(), {.kernel_size = 8});
  });
  expect_same_as_on_single_images([](const Array& x) {
    return avg_pool2d_backward(astype(max_pool2d(x, {.kernel_size = 8}), float16), x.shape(),
                               {.kernel_size = 8});
  });
}

// The same memory, read as 64 channels of 64x2933 pixels.
TEST_P(Large, ChannelsLast) {
  const auto turned = [](const Array& x) { return moveaxis(reshape(x, {-1, 64, 2933, 64}), 3, 1); };
  const Array grid = upload(random.uniform({1, 9, 9, 2}, float32));
  expect_same_as_on_single_images(
      [&](const Array& x) { return max_pool2d(turned(x), {.kernel_size = 3, .stride = 2}); });
  expect_same_as_on_single_images(
      [&](const Array& x) { return avg_pool2d(turned(x), {.kernel_size = 3, .stride = 2}); });
  expect_same_as_on_single_images([&](const Array& x) { return resize(turned(x), {30, 999}); });
  expect_same_as_on_single_images(
      [&](const Array& x) { return unfold(turned(x), {.kernel_size = 2, .stride = 2}); });
  expect_same_as_on_single_images([&](const Array& x) {
    return grid_sample(turned(x), broadcast_to(grid, {x.shape()[0], 9, 9, 2}));
  });
}

TEST_P(Large, Wrap) {
  expect_same_as_on_single_images([](const Array& x) {
    return wrap(unwrap(x, {.window = 2, .stride = 2}), {64, 2933}, {.window = 2, .stride = 2});
  });
  expect_same_as_on_single_images([](const Array& x) {
    return fold(unfold(x, {.kernel_size = 2, .stride = 2}), {64, 2933},
                {.kernel_size = 2, .stride = 2});
  });
}

TEST_P(Large, Unwrap) {
  expect_same_as_on_single_images(
      [](const Array& x) { return unwrap(x, {.window = 2, .stride = 2}); });
  expect_same_as_on_single_images(
      [](const Array& x) { return unfold(x, {.kernel_size = 2, .stride = 2}); });
}

TEST_P(Large, Copy) {
  expect_same_as_on_single_images(
      [](const Array& x) { return ascontiguousarray(permute_dims(x, {0, 1, 3, 2})); });
  expect_same_as_on_single_images(
      [](const Array& x) { return ascontiguousarray(slice(x, 2, {.step = -1})); });
  expect_same_as_on_single_images([](const Array& x) { return astype(x, int8); });
}

TEST_P(Large, Products) {
  const Array matrix = upload(random.bits({20, 18}, uint8));
  expect_same_as_on_single_images(
      [&](const Array& x) { return matmul(slice(x, 3, {.start = -20}), matrix); });
  expect_same_as_on_single_images([](const Array& x) { return vecdot(x, x); });

  constexpr Index kLength = (Index{1} << 32) + 5;
  const Array ones = broadcast_to(upload({{}, int64, {1}}), {kLength});
  EXPECT_TRUE(equal(vecdot(ones, ones), {{}, int64, {kLength}}));
}

TEST_P(Large, RoiPool) {
  expect_same_as_on_single_images([](const Array& x) {
    Tensor rois({x.shape()[0], 5}, float32);
    for (Index image = 0; image < rois.extent(0); ++image) {
      rois.set(5 * image, image);
      rois.set(5 * image + 3, 20);
      rois.set(5 * image + 4, 20);
    }
    return roi_pool(x, upload(rois), {.output_size = 7}).values;
  });
}

TEST_P(Large, GridSample) {
  const Array grid = upload(random.uniform({1, 9, 9, 2}, float32));
  expect_same_as_on_single_images(
      [&](const Array& x) { return grid_sample(x, broadcast_to(grid, {x.shape()[0], 9, 9, 2})); });
}

TEST_P(Large, GaussianBlur) {
  expect_same_as_on_single_images([](const Array& x) { return gaussian_blur(x, 0.5); });
}

// More cells than a GPU inverts in one go. Each image has a grid and a gradient of its own.
TEST_P(Large, GridSampleBackward) {
  const Array x = astype(reshape(slice(batch, 0, {0, 7}), {448, 1, 64, 2933}), float16);
  const Array grid = upload(random.uniform({448, 9, 9, 2}, float32));
  const Array grad = upload(random.uniform({448, 1, 9, 9}, float16));
  const GridSampleGradients whole = grid_sample_backward(grad, x, grid);
  for (const Index image : {0, 350, 351, 352, 447}) {
    const GridSampleGradients alone =
        grid_sample_backward(image_of(grad, image), image_of(x, image), image_of(grid, image));
    EXPECT_TRUE(identical(image_of(whole.grad_x, image), alone.grad_x)) << "image " << image;
    EXPECT_TRUE(identical(image_of(whole.grad_grid, image), alone.grad_grid)) << "image " << image;
  }
}

TEST_P(Large, ReduceAndScan) {
  expect_same_as_on_single_images([](const Array& x) { return sum(x, {.axis = {1, 3}}); });
  expect_same_as_on_single_images([](const Array& x) { return argmax(x, {.axis = 3}); });
  expect_same_as_on_single_images(
      [](const Array& x) { return cumulative_sum(x, {.axis = 3, .dtype = uint8}); });
}

TEST_P(Large, SortAndSelect) {
  expect_same_as_on_single_images([](const Array& x) { return sort(x); });
  expect_same_as_on_single_images([](const Array& x) { return top_k(x, 3).indices; });
}

class LargeSum : public DeviceTest {
 protected:
  static Array ones_of(DType dtype, Index count) {
    return ascontiguousarray(broadcast_to(upload({{}, dtype, {1}}), {count}));
  }
};
TERCET_DEVICE_SUITE(LargeSum);

TEST_P(LargeSum, CountsBytesPast32Bits) {
  EXPECT_TRUE(equal(sum(ones_of(uint8, 4'300'000'000)), {{}, uint64, {4.3e9}}));
}

// Added one after another, they would stop at 2^24.
TEST_P(LargeSum, CountsABillionFloats) {
  EXPECT_TRUE(equal(sum(ones_of(float32, 1'000'000'000)), {{}, float32, {1e9}}));
}

// An element depends only on its position, and no stretch may repeat an earlier one.
TEST_P(LargeSum, RandomBytesGoOnPast32Bits) {
  constexpr Index kWrap = Index{1} << 32, kRun = 1000;
  const random::IntegersOptions bytes{.high = 256, .seed = 1, .dtype = uint8, .device = device()};
  const Array x = random::integers({kWrap + kRun}, bytes), tail = slice(x, 0, {kWrap});
  EXPECT_TRUE(identical(slice(x, 0, {0, kRun}), random::integers({kRun}, bytes)));
  EXPECT_LT(count_nonzero(tail == slice(x, 0, {0, kRun})).item<int>(), kRun / 50);
  EXPECT_GT(unique_values(tail).size(), 230);
}

TEST_P(Large, Expression) {
  const Array row = upload(Tensor::counting({2933}, int32).as(uint8));
  expect_same_as_on_single_images([](const Array& x) { return x * 3; });
  expect_same_as_on_single_images([&](const Array& x) { return flip(x, 2) + row; });
}

TEST_P(Large, GatherAndScatter) {
  const Array order = upload(random.choices({64}, int64, {0, 5, 63, -2}));
  expect_same_as_on_single_images([&](const Array& x) { return take(x, order, {.axis = 1}); });

  const Array last = upload({{2}, int64, {-1, 1}});
  batch.set({last, 63, 63, last}, upload({{2}, uint8, {11, 22}}));
  EXPECT_EQ((batch[{189, 63, 63, 2932}].item<int>()), 11);
  EXPECT_TRUE(equal(batch[{last, 63, 63, last}], {{2}, uint8, {11, 22}}));
}

}  // namespace
}  // namespace tercet::test
