#include "reference/sample.hpp"

#include <cmath>
#include <numbers>
#include <tuple>

#include "support/device_test.hpp"
#include "support/sampling.hpp"
#include "support/views.hpp"

namespace tercet::test {
namespace {

class GridSample : public DeviceTest {
 protected:
  static void check(const SampleCase& given, const Tensor& x, const Tensor& grid) {
    SCOPED_TRACE(testing::Message() << given << ", " << dtype_name(grid.dtype()) << " grid");
    const Array image = upload(x);
    const Array points = upload(grid);
    poison(given.output_shape(), x.dtype());
    // Neighbours differ by at most twice the amplitude, along each of two axes.
    const double tolerance = 4 * pixel_amplitude(x.dtype()) * position_error(given, x.dtype());
    EXPECT_TRUE(close(grid_sample(image, points, given.options), x.dtype(),
                      reference::grid_sample(x, grid, given.options), tolerance));
  }
};
TERCET_DEVICE_SUITE(GridSample);

TEST_P(GridSample, BlendsTheFourNearestPixels) {
  const Array x = upload({{1, 1, 2, 2}, float32, {0, 4, 8, 20}});
  const Array grid = upload({{1, 1, 4, 2}, float32, {0, 0, 1, -1, -0.5, 0.5, 2, -1}});
  const auto sample = [&](PaddingMode padding, bool is_aligned) {
    return grid_sample(x, grid, {.padding_mode = padding, .align_corners = is_aligned});
  };
  const Shape shape{1, 1, 1, 4};
  EXPECT_TRUE(equal(sample(PaddingMode::zeros, false), {shape, float32, {8, 1, 8, 0}}));
  EXPECT_TRUE(equal(sample(PaddingMode::zeros, true), {shape, float32, {8, 4, 8.5, 2}}));
  EXPECT_TRUE(equal(sample(PaddingMode::border, false), {shape, float32, {8, 4, 8, 4}}));
  EXPECT_TRUE(equal(sample(PaddingMode::reflection, false), {shape, float32, {8, 4, 8, 2}}));
}

TEST_P(GridSample, NearestRoundsTiesToEven) {
  const Array x = upload({{1, 1, 1, 4}, float32, {10, 11, 12, 13}});
  const Array grid = upload({{1, 1, 3, 2}, float32, {-0.5, 0, 0, 0, 0.5, 0}});
  EXPECT_TRUE(equal(grid_sample(x, grid, {.mode = Interpolation::nearest}),
                    {{1, 1, 1, 3}, float32, {10, 12, 12}}));
}

TEST_P(GridSample, TheCubicsOvershootSaturatesInBytes) {
  // Halfway between pixels, the weights are (-3, 19, 19, -3) / 32.
  const Tensor x({1, 1, 1, 8}, float32, {0, 0, 0, 0, 255, 255, 255, 255});
  const Array grid = upload({{1, 1, 3, 2}, float32, {-0.25, 0, 0, 0, 0.25, 0}});
  const GridSampleOptions cubic{.mode = Interpolation::bicubic};
  EXPECT_TRUE(equal(grid_sample(upload(x), grid, cubic),
                    {{1, 1, 1, 3}, float32, {-23.90625, 127.5, 278.90625}}));
  EXPECT_TRUE(
      equal(grid_sample(upload(x.as(uint8)), grid, cubic), {{1, 1, 1, 3}, uint8, {0, 128, 255}}));
}

TEST_P(GridSample, MatchesReferenceForEveryDType) {
  for (const DType dtype : supported(kPixelDTypes)) {
    for (const GridSampleOptions& options : sample_options_for(dtype, device())) {
      const SampleCase given{{2, 5, 13, 37}, {9, 71}, options};
      const Tensor x = random.pixels(given.image, dtype);
      check(given, x, scattered_grid(random, given, float32));
      if (dtype != uint8) check(given, x, scattered_grid(random, given, dtype));
    }
  }
}

TEST_P(GridSample, MatchesReferenceOnRandomGeometry) {
  const std::vector<DType> dtypes = supported(kPixelDTypes);
  for (const GridSampleOptions& options : all_sample_options()) {
    const std::size_t rounds = options.mode == Interpolation::bilinear ? 30 : 8;
    for (std::size_t round = 0; round < rounds && !HasFailure(); ++round) {
      const SampleCase given = random_sample_case(random, options);
      const Tensor x =
          random.pixels(given.image, round < 15 ? float32 : dtypes[round % dtypes.size()]);
      check(given, x,
            random.one_in(2)
                ? scattered_grid(random, given, float32, 4)
                : warped_grid(given, float32, random.real(-3, 3), random.real(0.5, 2)));
    }
  }
}

TEST_P(GridSample, MatchesReferenceOnTinyImages) {
  for (const DType dtype : {uint8, float16, float32}) {
    for (const GridSampleOptions& options : sample_options_for(dtype, device())) {
      for (const Size2 size : {Size2{1, 1}, Size2{1, 2}, Size2{2, 1}, Size2{2, 2}, Size2{1, 3}}) {
        const SampleCase given{{2, 2, size.height, size.width}, {3, 23}, options};
        check(given, random.pixels(given.image, dtype), scattered_grid(random, given, float32, 4));
      }
    }
  }
}

TEST_P(GridSample, MatchesReferenceOnLargeWarps) {
  for (const auto& [given, angle, zoom] :
       {std::tuple{SampleCase{{2, 17, 112, 112}, 112, {}}, 0.6, 1.0},
        std::tuple{SampleCase{{1, 3, 270, 481}, {270, 481}, {}}, -0.3, 1.0},
        std::tuple{SampleCase{{1, 3, 270, 481}, {64, 64}, {}}, 0.0, 1.0},
        std::tuple{SampleCase{{1, 3, 64, 64}, {200, 300}, {}}, 1.0, 0.05},
        std::tuple{SampleCase{{1, 1, 9, 9}, {70'001, 1}, {}}, 0.2, 1.0},
        std::tuple{SampleCase{{1, 70'001, 2, 2}, {1, 3}, {}}, 0.2, 1.0}}) {
    check(given, random.pixels(given.image, float32), warped_grid(given, float32, angle, zoom));
  }
}

TEST_P(GridSample, TakesABatchOf65536) {
  constexpr Index kBatch = 65'536;
  // Image i is the 256 pixels from i on. Whole numbers keep every mean exact.
  std::vector<float> pixels(kBatch + 255);
  for (float& pixel : pixels) pixel = static_cast<float>(random.integer(0, 255));
  std::vector<float> images;
  Tensor expected({kBatch, 1, 1, 2}, float32);
  for (Index image = 0; image < kBatch; ++image) {
    const float* plane = &pixels[image];
    images.insert(images.end(), plane, plane + 256);
    const float mean = (plane[119] + plane[120] + plane[135] + plane[136]) / 4;
    expected.set(2 * image, mean);
    expected.set(2 * image + 1, mean);
  }
  EXPECT_TRUE(
      equal(grid_sample(asarray(images, {kBatch, 1, 16, 16}, device()),
                        zeros({kBatch, 1, 2, 2}, float32, device()), {.align_corners = true}),
            expected));
}

TEST_P(GridSample, WildCoordinatesTouchNoOtherOutput) {
  constexpr Index kCentre = 4;
  for (const DType dtype : supported(kPixelDTypes)) {
    for (const GridSampleOptions& options : sample_options_for(dtype, device())) {
      const SampleCase given{{1, 2, 3, 3}, 3, options};
      const Tensor x = random.pixels(given.image, dtype);
      for (const double wild : {kInfinity, -kInfinity, kNaN, 1e30, -1e30, 3e38, 3e9}) {
        // No precision is left to say where such a point is reflected to.
        if (options.padding_mode == PaddingMode::reflection && std::isfinite(wild)) continue;
        for (const int axis : {0, 1}) {
          SCOPED_TRACE(testing::Message() << "coordinate " << axis << " is " << wild);
          Tensor grid = warped_grid(given, float32, 0);
          grid.set(2 * kCentre + axis, wild);
          check(given, x, grid);
        }
      }
    }
  }
}

TEST_P(GridSample, AHugeCoordinateIsReflectedIntoTheImage) {
  // Each row is flat, so the answer is the same wherever along it the point lands.
  const Tensor x({1, 1, 3, 3}, float32, {1, 1, 1, 2, 2, 2, 3, 3, 3});
  for (const GridSampleOptions& options : all_sample_options()) {
    if (options.padding_mode != PaddingMode::reflection) continue;
    const SampleCase given{x.shape(), 3, options};
    const bool is_aligned = options.align_corners;
    for (const double huge : {3e9, 1e30, -1e30}) {
      Tensor grid = reference::affine_grid({{1, 2, 3}, float64, {1, 0, 0, 0, 1, 0}}, 3, is_aligned);
      grid.set(8, huge);
      EXPECT_TRUE(close(grid_sample(upload(x), upload(grid.as(float32)), given.options), float32, x,
                        4 * position_error(given, float32)))
          << given << ", x = " << huge;
    }
  }
}

TEST_P(GridSample, NonFinitePixelsReachOnlyTheSamplesAroundThem) {
  for (const GridSampleOptions& options : all_sample_options()) {
    if (options.padding_mode != PaddingMode::zeros) continue;
    const SampleCase given{{1, 4, 6, 7}, {20, 33}, options};
    Tensor x = random.pixels(given.image, float32);
    for (const Index at : {0, 41, 42 + 6, 84 + 7, 126 + 17, 167}) x.set(at, kNaN);
    check(given, x, scattered_grid(random, given, float32, 2));
  }
}

TEST_P(GridSample, RoundsNarrowFloatsOnce) {
  const SampleCase given{{1, 1, 1000, 1000}, 1000, {}};
  const Array grid = upload(warped_grid(given, float32, 10 * std::numbers::pi / 180));
  const Array noise = upload(random.uniform(given.image, float32));
  for (const DType dtype : {float16, bfloat16}) {
    const Array x = astype(noise, dtype);
    EXPECT_TRUE(
        identical(grid_sample(x, grid), astype(grid_sample(astype(x, float32), grid), dtype)));
  }
}

TEST_P(GridSample, IsTheSameOnViews) {
  for (const DType dtype : supported(kPixelDTypes)) {
    const SampleCase given{{2, 4, 8, 12}, {6, 36}, {}};
    expect_same_on_views(
        device(), {random.pixels(given.image, dtype), scattered_grid(random, given, float32)},
        {0, 1}, [](const Arrays& in) { return Arrays{grid_sample(in[0], in[1])}; });
  }
}

TEST_P(GridSample, GivesNothingForNoPointsOrChannels) {
  const auto shape_for = [](const Shape& image, const Shape& grid) {
    return grid_sample(zeros(image, float32, device()), zeros(grid, float32, device())).shape();
  };
  EXPECT_EQ(shape_for({2, 3, 4, 4}, {2, 0, 5, 2}), Shape({2, 3, 0, 5}));
  EXPECT_EQ(shape_for({2, 0, 4, 4}, {2, 1, 5, 2}), Shape({2, 0, 1, 5}));
}

TEST_P(GridSample, IsRepeatable) {
  const SampleCase given{{2, 5, 97, 131}, {150, 111}, {}};
  const Array x = upload(random.pixels(given.image, float32));
  const Array grid = upload(scattered_grid(random, given, float32));
  expect_repeatable([&] { return Arrays{grid_sample(x, grid)}; });
}

TEST_P(GridSample, RefusesBadArguments) {
  const auto blank = [](const Shape& shape, DType dtype = float32) {
    return zeros(shape, dtype, device());
  };
  const Array x = blank({1, 2, 4, 4});
  const Array grid = blank({1, 3, 3, 2});
  EXPECT_ERROR(value, "grid_sample: x must be [N, C, H, W], but its shape is 4x4",
               grid_sample(blank({4, 4}), grid));
  EXPECT_ERROR(value, "grid_sample: grid must be [N, H, W, 2], but its shape is 1x2x3x3",
               grid_sample(x, blank({1, 2, 3, 3})));
  EXPECT_ERROR(value, "grid_sample: x has a batch of 1, but grid has a batch of 2",
               grid_sample(x, blank({2, 3, 3, 2})));
  EXPECT_ERROR(value, "grid_sample: x must be from 1 to 16777214 pixels on a side, not 0x4",
               grid_sample(blank({1, 2, 0, 4}), grid));
  EXPECT_ERROR(type, "grid_sample: x must have a float dtype or uint8, not int32",
               grid_sample(blank(x.shape(), int32), grid));
  EXPECT_ERROR(type, "grid_sample: grid must be float32 or float16 for float16 data, not bfloat16",
               grid_sample(blank(x.shape(), float16), blank(grid.shape(), bfloat16)));
  EXPECT_ERROR(type, "grid_sample: grid must be float32 for uint8 data, not uint8",
               grid_sample(blank(x.shape(), uint8), blank(grid.shape(), uint8)));
  if (!is_cpu()) {
    EXPECT_ERROR(value, "grid_sample: grid is on cpu, but x is on " + device().id(),
                 grid_sample(x, grid.to_device("cpu")));
  }
}

}  // namespace
}  // namespace tercet::test
