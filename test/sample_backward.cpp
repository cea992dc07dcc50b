#include <algorithm>
#include <cmath>
#include <numeric>

#include "reference/sample.hpp"
#include "support/device_test.hpp"
#include "support/sampling.hpp"

namespace tercet::test {
namespace {

// About how many points the busiest pixel receives.
double heaviest_load(const SampleCase& given, const Tensor& grid) {
  const Tensor ones =
      Tensor::filled({given.image[0], 1, given.points.height, given.points.width}, float64, 1);
  const Tensor plane({given.image[0], 1, given.image[2], given.image[3]}, float64);
  return 1 + std::ranges::max(
                 reference::grid_sample_backward(ones, plane, grid, given.options).x.doubles());
}

class GridSampleBackward : public DeviceTest {
 protected:
  // The incoming gradient is random, of up to `amplitude`.
  void check(const SampleCase& given, DType dtype, const Tensor& grid, double amplitude = 1) {
    SCOPED_TRACE(testing::Message() << given << ", " << dtype_name(grid.dtype()) << " grid");
    const Tensor x = random.uniform(given.image, dtype);
    const Tensor grad = random.uniform(given.output_shape(), dtype, -amplitude, amplitude);
    const reference::Gradients expected =
        reference::grid_sample_backward(grad, x, grid, given.options);
    const Arrays inputs{upload(grad), upload(x), upload(grid)};
    poison(x.shape(), dtype);
    poison(grid.shape(), dtype == float64 ? float64 : float32);
    const Arrays actual = sample_gradients(inputs[0], inputs[1], inputs[2], given.options);

    // The terms' errors have random signs, so they grow with the root of their number. The error of
    // adding them up grows with the sum as well.
    const auto tolerance = [&](double terms) {
      return 4 * amplitude *
             (position_error(given, dtype) * std::sqrt(terms) + working_epsilon(dtype) * terms);
    };
    const auto side = static_cast<double>(std::max(given.image[2], given.image[3]));
    EXPECT_TRUE(close(actual[0], dtype, expected.x, tolerance(heaviest_load(given, grid))));
    EXPECT_TRUE(close(actual[1], grid.dtype(), expected.grid,
                      side * tolerance(static_cast<double>(given.image[1]))));
  }
};
TERCET_DEVICE_SUITE(GridSampleBackward);

TEST_P(GridSampleBackward, MatchesReferenceForEveryDType) {
  for (const DType dtype : supported(kFloatDTypes)) {
    for (const GridSampleOptions& options : sample_options_for(dtype, device())) {
      const SampleCase given{{2, 5, 13, 37}, {9, 71}, options};
      check(given, dtype, scattered_grid(random, given, float32));
      check(given, dtype, scattered_grid(random, given, dtype));
    }
  }
}

TEST_P(GridSampleBackward, MatchesReferenceOnRandomGeometry) {
  const std::vector<DType> dtypes = supported(kFloatDTypes);
  for (const GridSampleOptions& options : all_sample_options()) {
    const std::size_t rounds = options.mode == Interpolation::bilinear ? 20 : 5;
    for (std::size_t round = 0; round < rounds && !HasFailure(); ++round) {
      const SampleCase given = random_sample_case(random, options);
      check(given, round < 12 ? float32 : dtypes[round % dtypes.size()],
            random.one_in(2)
                ? scattered_grid(random, given, float32, 4)
                : warped_grid(given, float32, random.real(-3, 3), random.real(0.5, 2)));
    }
  }
}

TEST_P(GridSampleBackward, MatchesReferenceOnTinyImages) {
  for (const GridSampleOptions& options : all_sample_options()) {
    for (const Size2 size : {Size2{1, 1}, Size2{1, 2}, Size2{2, 1}, Size2{2, 2}}) {
      const SampleCase given{{2, 2, size.height, size.width}, {3, 23}, options};
      check(given, float32, scattered_grid(random, given, float32, 4));
    }
  }
}

TEST_P(GridSampleBackward, MatchesReferenceOnLargeWarps) {
  for (const SampleCase& given :
       {SampleCase{{2, 17, 112, 112}, 112, {}}, SampleCase{{1, 3, 270, 481}, {270, 481}, {}},
        SampleCase{{70'001, 1, 2, 2}, {1, 2}, {}}, SampleCase{{1, 70'001, 2, 2}, {1, 2}, {}}}) {
    check(given, float32, warped_grid(given, float32, 0.6));
  }
}

TEST_P(GridSampleBackward, MatchesReferenceOnPointsScatteredOverALargeImage) {
  const SampleCase given{{1, 2, 700, 600}, {150, 170}, {}};
  check(given, float32, scattered_grid(random, given, float32));
}

TEST_P(GridSampleBackward, MatchesReferenceUnderStrongScaling) {
  for (const GridSampleOptions& options : all_sample_options()) {
    const SampleCase enlarged{{1, 3, 5, 6}, {90, 130}, options};
    check(enlarged, float32, warped_grid(enlarged, float32, 0.3));
    const SampleCase shrunk{{1, 3, 150, 210}, {5, 7}, options};
    check(shrunk, float32, warped_grid(shrunk, float32, 0.3));
    const SampleCase mostly_outside{{1, 3, 20, 30}, {90, 70}, options};
    check(mostly_outside, float32, warped_grid(mostly_outside, float32, 0.3, 2.8));
  }
}

TEST_P(GridSampleBackward, AddsUpSamplesThatAllFallOnOnePixel) {
  const SampleCase given{{2, 3, 9, 9}, {256, 257}, {}};
  check(given, float32, Tensor::filled(given.grid_shape(), float32, 0.1));

  // Every partial sum is a whole number that float32 holds, so any order gives exactly the count.
  Tensor expected(given.image, float32);
  for (Index plane = 0; plane < 6; ++plane) expected.set(81 * plane + 40, 256 * 257);
  const Arrays actual = sample_gradients(upload(Tensor::filled(given.output_shape(), float32, 1)),
                                         zeros(given.image, float32, device()),
                                         zeros(given.grid_shape(), float32, device()), {});
  EXPECT_TRUE(close(actual[0], float32, expected, 0));
}

TEST_P(GridSampleBackward, KeepsItsPrecisionAtAnyMagnitude) {
  const SampleCase given{{1, 3, 11, 13}, {17, 19}, {}};
  for (const double amplitude : {1e-30, 1e-8, 1e8, 1e30}) {
    SCOPED_TRACE(amplitude);
    check(given, float32, scattered_grid(random, given, float32), amplitude);
  }
}

TEST_P(GridSampleBackward, TakesTheSlopeToTheRightAtPixelCentres) {
  // PyTorch's choice. Eighths of these sizes are exact, so rounding picks no side.
  for (const GridSampleOptions& options : all_sample_options()) {
    const Index side = options.align_corners ? 5 : 4;
    const SampleCase given{{1, 3, side, side}, {25, 25}, options};
    Tensor grid(given.grid_shape(), float32);
    for (Index at = 0; at < grid.size(); ++at) grid.set(at, Number(random.integer(-16, 16)) / 8);
    check(given, float32, grid);
  }
}

TEST_P(GridSampleBackward, MatchesFiniteDifferences) {
  if (!device().has_float64()) GTEST_SKIP() << "the device has no float64";
  constexpr double kStep = 1e-5;
  for (const GridSampleOptions& options : sample_options_for(float64, device())) {
    const SampleCase given{{2, 2, 3, 4}, {3, 3}, options};
    SCOPED_TRACE(testing::Message() << given);
    const Tensor grad = random.uniform(given.output_shape(), float64);
    const std::vector<double> weights = grad.doubles();
    std::array inputs{random.uniform(given.image, float64),
                      scattered_grid(random, given, float64, 2)};
    const auto loss = [&] {
      const auto samples =
          grid_sample(upload(inputs[0]), upload(inputs[1]), options).to_vector<double>();
      return std::inner_product(samples.begin(), samples.end(), weights.begin(), 0.0);
    };

    const Arrays actual =
        sample_gradients(upload(grad), upload(inputs[0]), upload(inputs[1]), options);
    for (const int which : {0, 1}) {
      Tensor& input = inputs[which];
      Tensor slopes(input.shape(), float64);
      for (Index at = 0; at < input.size(); ++at) {
        const Number centre = input[at];
        input.set(at, centre + kStep);
        const double above = loss();
        input.set(at, centre - kStep);
        slopes.set(at, (above - loss()) / (2 * kStep));
        input.set(at, centre);
      }
      EXPECT_TRUE(close(actual[which], float64, slopes, 1e-8)) << "input " << which;
    }
  }
}

TEST_P(GridSampleBackward, WildCoordinatesPassNoGradientToTheImage) {
  constexpr Index kCentre = 4;
  for (const GridSampleOptions& options : all_sample_options()) {
    const SampleCase given{{1, 2, 3, 3}, 3, options};
    const Tensor x = random.uniform(given.image, float32);
    const Tensor grad = random.uniform(given.output_shape(), float32);
    for (const double wild : {kInfinity, -kInfinity, kNaN, 1e30}) {
      if (options.padding_mode == PaddingMode::reflection && std::isfinite(wild)) continue;
      SCOPED_TRACE(testing::Message() << given << ", x = " << wild);
      Tensor grid = warped_grid(given, float32, 0);
      grid.set(2 * kCentre, wild);
      const Arrays actual = sample_gradients(upload(grad), upload(x), upload(grid), options);
      const reference::Gradients expected = reference::grid_sample_backward(grad, x, grid, options);
      EXPECT_TRUE(close(actual[0], float32, expected.x, 1e-5));

      // The wild point's own gradient is not defined.
      Tensor by_point = actual[1];
      for (const Index at : {2 * kCentre, 2 * kCentre + 1}) by_point.set(at, expected.grid[at]);
      EXPECT_TRUE(close(by_point, float32, expected.grid, 1e-5));
    }
  }
}

TEST_P(GridSampleBackward, ANonFiniteGradientReachesOnlyThePixelsUnderIt) {
  const SampleCase given{{1, 2, 8, 9}, {5, 6}, {}};
  const Tensor x = random.uniform(given.image, float32);
  const Tensor grid = scattered_grid(random, given, float32, 0.8);
  for (const double wild : {kNaN, kInfinity, -kInfinity}) {
    Tensor grad = random.uniform(given.output_shape(), float32);
    grad.set(7, wild);
    EXPECT_TRUE(close(sample_gradients(upload(grad), upload(x), upload(grid), {})[0], float32,
                      reference::grid_sample_backward(grad, x, grid, {}).x, 1e-5))
        << wild;
  }
}

TEST_P(GridSampleBackward, SkipsAGradientThatIsNotNeeded) {
  for (const GridSampleOptions& options : all_sample_options()) {
    const SampleCase given{{2, 5, 7, 9}, {30, 31}, options};
    const Array grad = upload(random.uniform(given.output_shape(), float32));
    const Array x = upload(random.uniform(given.image, float32));
    const Array grid = upload(scattered_grid(random, given, float32));
    const Arrays both = sample_gradients(grad, x, grid, options);
    const auto only_x = grid_sample_backward(grad, x, grid, options, {.need_grad_grid = false});
    const auto only_grid = grid_sample_backward(grad, x, grid, options, {.need_grad_x = false});
    EXPECT_TRUE(identical(only_x.grad_x, both[0])) << given;
    EXPECT_TRUE(identical(only_grid.grad_grid, both[1])) << given;
    EXPECT_EQ(only_x.grad_grid.handle(), nullptr);
    EXPECT_EQ(only_grid.grad_x.handle(), nullptr);
  }
}

TEST_P(GridSampleBackward, GivesZerosForNoPointsOrChannels) {
  for (const SampleCase& given :
       {SampleCase{{2, 3, 4, 4}, {0, 5}, {}}, SampleCase{{2, 0, 4, 4}, {1, 5}, {}}}) {
    const auto blank = [](const Shape& shape) { return Tensor(shape, float32); };
    const Arrays actual =
        sample_gradients(upload(blank(given.output_shape())), upload(blank(given.image)),
                         upload(blank(given.grid_shape())), {});
    EXPECT_TRUE(equal(actual[0], blank(given.image)));
    EXPECT_TRUE(equal(actual[1], blank(given.grid_shape())));
  }
}

TEST_P(GridSampleBackward, RefusesBadArguments) {
  const Array grad = zeros({1, 2, 3, 3}, float32, device());
  const Array x = zeros({1, 2, 4, 4}, float32, device());
  const Array grid = zeros({1, 3, 3, 2}, float32, device());
  EXPECT_ERROR(value,
               "grid_sample_backward: grad must be 1x2x3x3 like the samples, but its shape is "
               "1x2x4x4",
               grid_sample_backward(x, x, grid));
  EXPECT_ERROR(type, "grid_sample_backward: grad must be float32 like x, not float16",
               grid_sample_backward(zeros(grad.shape(), float16, device()), x, grid));
  EXPECT_ERROR(type, "grid_sample_backward: x must have a float dtype, not uint8",
               grid_sample_backward(grad, zeros(x.shape(), uint8, device()), grid));
  if (!is_cpu()) {
    EXPECT_ERROR(value, "grid_sample_backward: grad is on cpu, but x is on " + device().id(),
                 grid_sample_backward(grad.to_device("cpu"), x, grid));
  }
}

}  // namespace
}  // namespace tercet::test
