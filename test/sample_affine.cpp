#include "reference/sample.hpp"
#include "support/device_test.hpp"
#include "support/views.hpp"

namespace tercet::test {
namespace {

class AffineGrid : public DeviceTest {
 protected:
  void check(Index batch, Size2 size, DType dtype) {
    const Tensor theta = random.uniform({batch, 2, 3}, dtype);
    const Array matrices = upload(theta);
    for (const bool is_aligned : {false, true}) {
      poison({batch, size.height, size.width, 2}, dtype == float64 ? float64 : float32);
      EXPECT_TRUE(close(affine_grid(matrices, {size.height, size.width}, {is_aligned}), dtype,
                        reference::affine_grid(theta, size, is_aligned),
                        6 * working_epsilon(dtype)))
          << (is_aligned ? "corners aligned" : "");
    }
  }
};
TERCET_DEVICE_SUITE(AffineGrid);

TEST_P(AffineGrid, MapsPixelCentres) {
  const Array theta = upload({{1, 2, 3}, float32, {2, 0, 10, 0, 4, 20}});
  EXPECT_TRUE(
      equal(affine_grid(theta, {2, 2}), {{1, 2, 2, 2}, float32, {9, 18, 11, 18, 9, 22, 11, 22}}));
  EXPECT_TRUE(equal(affine_grid(theta, {1, 7, 2, 2}, {.align_corners = true}),
                    {{1, 2, 2, 2}, float32, {8, 16, 12, 16, 8, 24, 12, 24}}));
}

TEST_P(AffineGrid, MatchesReference) {
  for (const DType dtype : supported(kFloatDTypes)) {
    for (const Size2 size : {Size2{1, 1}, Size2{1, 5}, Size2{5, 1}}) check(2, size, dtype);
    for (int round = 0; round < 15; ++round) {
      check(random.integer(1, 3), {random.integer(1, 12), random.width()}, dtype);
    }
  }
}

TEST_P(AffineGrid, MatchesReferenceOnLargeSizes) {
  check(2, {270, 481}, float32);
  check(1, {70'001, 2}, float32);
  check(70'001, {1, 2}, float32);
}

TEST_P(AffineGrid, TheIdentityMakesSamplingACopy) {
  const Tensor x = random.pixels({1, 3, 37, 53}, uint8);
  const Array identity = upload({{1, 2, 3}, float32, {1, 0, 0, 0, 1, 0}});
  for (const bool is_aligned : {false, true}) {
    const Array grid = affine_grid(identity, x.shape(), {is_aligned});
    EXPECT_TRUE(equal(grid_sample(upload(x), grid, {.align_corners = is_aligned}), x));
  }
}

TEST_P(AffineGrid, IsTheSameOnViews) {
  expect_same_on_views(device(), {random.uniform({3, 2, 3}, float32)}, {0},
                       [](const Arrays& in) { return Arrays{affine_grid(in[0], {5, 19})}; });
}

TEST_P(AffineGrid, GivesNothingForAnEmptySize) {
  EXPECT_EQ(affine_grid(zeros({2, 2, 3}, float32, device()), {0, 4}).shape(), Shape({2, 0, 4, 2}));
}

TEST_P(AffineGrid, IsRepeatable) {
  const Array theta = upload(random.uniform({3, 2, 3}, float32));
  expect_repeatable([&] { return Arrays{affine_grid(theta, {211, 333})}; });
}

TEST_P(AffineGrid, BackwardMatchesReference) {
  for (const DType dtype : supported(kFloatDTypes)) {
    for (const Shape& shape : {Shape{2, 1, 1, 2}, Shape{3, 1, 5, 2}, Shape{1, 5, 1, 2},
                               Shape{2, 33, 17, 2}, Shape{1, 100, 131, 2}, Shape{700, 2, 3, 2}}) {
      const Tensor grad = random.uniform(shape, dtype);
      const bool is_aligned = random.one_in(2);
      // Each term is at most 1, and the errors of terms and sums have random signs.
      const double tolerance =
          2 * working_epsilon(dtype) * static_cast<double>(shape[1] * shape[2]);
      EXPECT_TRUE(close(affine_grid_backward(upload(grad), {is_aligned}), dtype,
                        reference::affine_grid_backward(grad, is_aligned), tolerance))
          << to_string(shape);
    }
  }
}

TEST_P(AffineGrid, BackwardIsTheSameOnViewsAndRepeats) {
  expect_same_on_views(device(), {random.uniform({3, 5, 19, 2}, float32)}, {0},
                       [](const Arrays& in) { return Arrays{affine_grid_backward(in[0])}; });
  const Array grad = upload(random.uniform({3, 211, 333, 2}, float32));
  expect_repeatable([&] { return Arrays{affine_grid_backward(grad)}; });
  EXPECT_TRUE(equal(affine_grid_backward(zeros({2, 0, 4, 2}, float32, device())),
                    Tensor({2, 2, 3}, float32)));
}

TEST_P(AffineGrid, RefusesBadArguments) {
  EXPECT_ERROR(value, "affine_grid_backward: grad must be [N, H, W, 2], but its shape is 1x2x3",
               affine_grid_backward(zeros({1, 2, 3}, float32, device())));
  EXPECT_ERROR(type, "affine_grid_backward: grad must have a float dtype, not int32",
               affine_grid_backward(zeros({1, 2, 3, 2}, int32, device())));
  const Array theta = zeros({1, 2, 3}, float32, device());
  EXPECT_ERROR(value, "affine_grid: theta must be [N, 2, 3], but its shape is 2x3",
               affine_grid(reshape(theta, {2, 3}), {4, 4}));
  EXPECT_ERROR(type, "affine_grid: theta must have a float dtype, not int32",
               affine_grid(zeros({1, 2, 3}, int32, device()), {4, 4}));
  for (const Shape& size : {Shape{}, Shape{3, 4, 4}, Shape{4, -4}}) {
    EXPECT_ERROR(value,
                 "affine_grid: size must be (H, W) or (N, C, H, W), with no negative extent, not " +
                     to_string(size),
                 affine_grid(theta, size));
  }
  EXPECT_ERROR(value, "affine_grid: theta has a batch of 1, but size has a batch of 2",
               affine_grid(theta, {2, 3, 4, 4}));
  EXPECT_ERROR(value, "affine_grid: size is 100000x100000, past the limit",
               affine_grid(theta, {100'000, 100'000}));
}

}  // namespace
}  // namespace tercet::test
