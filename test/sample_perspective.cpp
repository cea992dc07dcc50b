#include <cmath>

#include "reference/sample.hpp"
#include "support/device_test.hpp"
#include "support/sampling.hpp"
#include "support/views.hpp"

namespace tercet::test {
namespace {

class WarpPerspective : public DeviceTest {
 protected:
  static Array matrix(const std::vector<Number>& values) {
    return upload({{3, 3}, float32, values});
  }

  // Each turns, scales and tilts a little, and is given at any scale and sign.
  Tensor homographies(Index count, DType dtype) {
    std::vector<Number> values;
    for (Index image = 0; image < count; ++image) {
      const double angle = random.real(-3, 3), zoom = random.real(0.8, 2);
      const double scale = std::pow(10.0, random.real(-20, 20)) * (random.one_in(2) ? 1 : -1);
      const double cosine = zoom * std::cos(angle), sine = zoom * std::sin(angle);
      for (const double value :
           {cosine, -sine, random.real(0, 30), sine, cosine, random.real(0, 20),
            random.real(-2e-3, 2e-3), random.real(-2e-3, 2e-3), 1.0}) {
        values.push_back(value * scale);
      }
    }
    return {{count, 3, 3}, dtype, values};
  }

  void check(const SampleCase& given, DType dtype, DType matrix_dtype) {
    SCOPED_TRACE(testing::Message() << given << ", " << dtype_name(dtype));
    const Tensor x = random.pixels(given.image, dtype);
    const Tensor h = homographies(given.image[0], matrix_dtype);
    const Tensor grid = reference::perspective_grid(h, {x.extent(2), x.extent(3)}, given.points);
    poison(given.output_shape(), dtype);
    const Array actual = warp_perspective(upload(x), upload(h), given.points,
                                          {given.options.mode, given.options.padding_mode});
    // As for grid_sample; the inverse and the division add as much again.
    const double tolerance = 8 * pixel_amplitude(dtype) * position_error(given, dtype);
    EXPECT_TRUE(close(actual, dtype, reference::grid_sample(x, grid, given.options), tolerance));
  }
};
TERCET_DEVICE_SUITE(WarpPerspective);

TEST_P(WarpPerspective, MapsInputPixelsToOutputPixels) {
  const Array x = upload({{2, 3}, float32, {1, 2, 3, 4, 5, 6}});
  const Array shift = matrix({1, 0, 2, 0, 1, 1, 0, 0, 1});
  const auto expect = [&](PaddingMode padding, const std::vector<Number>& values) {
    for (const auto mode :
         {Interpolation::bilinear, Interpolation::nearest, Interpolation::bicubic}) {
      EXPECT_TRUE(
          equal(warp_perspective(x, shift, {2, 6}, {mode, padding}), {{2, 6}, float32, values}));
    }
  };
  expect(PaddingMode::zeros, {0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 0});
  expect(PaddingMode::border, {1, 1, 1, 2, 3, 3, 1, 1, 1, 2, 3, 3});
  expect(PaddingMode::reflection, {2, 1, 1, 2, 3, 3, 2, 1, 1, 2, 3, 3});
  EXPECT_TRUE(equal(warp_perspective(x, matrix({2, 0, 0, 0, 2, 0, 0, 0, 1}), {2, 4}),
                    {{2, 4}, float32, {1, 1.5, 2, 2.5, 2.5, 3, 3.5, 4}}));
}

TEST_P(WarpPerspective, MatchesReference) {
  const std::vector<DType> matrix_dtypes = supported(std::array{float32, float64});
  for (const DType dtype : supported(kPixelDTypes)) {
    for (const GridSampleOptions& options : sample_options_for(dtype, device())) {
      if (options.align_corners) continue;
      for (const DType matrix_dtype : matrix_dtypes) {
        check({{2, 2, 41, 53}, {random.integer(1, 30), random.integer(1, 40)}, options}, dtype,
              matrix_dtype);
      }
    }
  }
}

TEST_P(WarpPerspective, KeepsTheRankOfItsImageAndSharesOneMatrix) {
  const Tensor x = random.pixels({2, 1, 20, 30}, uint8);
  const Array images = upload(x), h = upload(homographies(1, float32));
  const Array each = warp_perspective(images, broadcast_to(h, {2, 3, 3}), {17, 19});
  EXPECT_TRUE(identical(warp_perspective(images, reshape(h, {3, 3}), {17, 19}), each));
  EXPECT_TRUE(identical(warp_perspective(reshape(images, {2, 20, 30}), h, {17, 19}),
                        reshape(each, {2, 17, 19})));
  EXPECT_EQ(warp_perspective(images, reshape(h, {3, 3}), {0, 5}).shape(), Shape({2, 1, 0, 5}));
}

TEST_P(WarpPerspective, ASingularMatrixGivesNaN) {
  const Tensor x = Tensor::filled({4, 4}, float32, 7);
  for (const Array& h :
       {matrix({0, 0, 0, 0, 0, 0, 0, 0, 0}), matrix({1, 2, 3, 4, 5, 6, 7, 8, 9}),
        matrix({1, 0, kNaN, 0, 1, 0, 0, 0, 1}), matrix({1, 0, 0, 0, 1, 0, kInfinity, 0, 1})}) {
    for (const auto padding : {PaddingMode::zeros, PaddingMode::border, PaddingMode::reflection}) {
      EXPECT_TRUE(equal(warp_perspective(upload(x), h, 3, {.padding_mode = padding}),
                        Tensor::filled({3, 3}, float32, kNaN)));
    }
    EXPECT_TRUE(equal(warp_perspective(upload(x.as(uint8)), h, 3), Tensor({3, 3}, uint8)));
  }
}

TEST_P(WarpPerspective, APointAtInfinityHasAnInfiniteCoordinate) {
  // Output column u shows input column u / (1 - u / 2): 0, 2, infinity and -6.
  const Array x = upload({{1, 4}, float32, {1, 2, 3, 4}});
  const Array h = matrix({1, 0, 0, 0, 1, 0, 0.5, 0, 1});
  const auto warp = [&](PaddingMode padding) {
    return warp_perspective(x, h, {1, 4}, {.padding_mode = padding});
  };
  EXPECT_TRUE(equal(warp(PaddingMode::zeros), {{1, 4}, float32, {1, 3, 0, 0}}));
  EXPECT_TRUE(equal(warp(PaddingMode::border), {{1, 4}, float32, {1, 3, 4, 1}}));
  EXPECT_TRUE(equal(warp(PaddingMode::reflection), {{1, 4}, float32, {1, 3, kNaN, 3}}));
}

TEST_P(WarpPerspective, IsTheSameOnViewsAndRepeats) {
  const Tensor x = random.pixels({2, 2, 8, 12}, float32), h = homographies(2, float32);
  expect_same_on_views(device(), {x, h}, {0, 1}, [](const Arrays& in) {
    return Arrays{warp_perspective(in[0], in[1], {26, 36})};
  });
  expect_repeatable([&] { return Arrays{warp_perspective(upload(x), upload(h), {150, 211})}; });
}

TEST_P(WarpPerspective, RefusesBadArguments) {
  const auto blank = [](const Shape& shape, DType dtype = float32) {
    return zeros(shape, dtype, device());
  };
  const Array x = blank({3, 4, 4}), h = blank({3, 3});
  EXPECT_ERROR(value, "warp_perspective: x must be [H, W], [C, H, W] or [N, C, H, W]",
               warp_perspective(blank({4}), h, 4));
  EXPECT_ERROR(value, "homography must be [3, 3] or [N, 3, 3], but its shape is 2x3",
               warp_perspective(x, blank({2, 3}), 4));
  EXPECT_ERROR(type, "homography must be float32 or float64, not int32",
               warp_perspective(x, blank({3, 3}, int32), 4));
  EXPECT_ERROR(value, "x has a batch of 1, but homography has a batch of 3",
               warp_perspective(x, blank({3, 3, 3}), 4));
  EXPECT_ERROR(value, "size must not be negative, but is 4x-1", warp_perspective(x, h, {4, -1}));
  EXPECT_ERROR(value, "size is 100000x100000, past the limit", warp_perspective(x, h, 100'000));
  if (!is_cpu()) {
    EXPECT_ERROR(value, "homography is on cpu, but x is on " + device().id(),
                 warp_perspective(x, h.to_device("cpu"), 4));
  }
}

}  // namespace
}  // namespace tercet::test
