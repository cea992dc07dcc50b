// The image's gradient where many points share a pixel.
#include <cmath>

#include "reference/sample.hpp"
#include "support/device_test.hpp"
#include "support/sampling.hpp"

namespace tercet::test {
namespace {

class CrowdedSampling : public DeviceTest {
 protected:
  static Array image_gradient(const SampleCase& given, const Tensor& grad, const Tensor& grid) {
    return grid_sample_backward(upload(grad), zeros(given.image, grad.dtype(), device()),
                                upload(grid), given.options, {.need_grad_grid = false})
        .grad_x;
  }

  static Tensor expected_gradient(const SampleCase& given, const Tensor& grad, const Tensor& grid) {
    return reference::grid_sample_backward(grad, Tensor(given.image, float64), grid, given.options)
        .x;
  }

  // Point i lies at the (i / run % 4)th of four places, whose taps in a 16 x 16 image do not meet.
  // Their positions and weights are exact.
  static Tensor four_places(const SampleCase& given, Index run) {
    Tensor grid(given.grid_shape(), float32);
    for (Index at = 0; at < grid.size(); ++at) {
      grid.set(at, (at / 2 / run >> (at % 2)) % 2 == 0 ? -15.0 / 32 : 17.0 / 32);
    }
    return grid;
  }
};
TERCET_DEVICE_SUITE(CrowdedSampling);

TEST_P(CrowdedSampling, CountsEveryPointOfACellOfAnySize) {
  // Pixel n gets n points, shuffled. Small whole numbers add up exactly in any order.
  constexpr Index kPixels = 64;
  std::vector<Number> pairs;
  for (Index pixel = 0; pixel < kPixels; ++pixel) {
    for (Index point = 0; point < pixel; ++point) {
      pairs.insert(pairs.begin() + 2 * random.integer(0, std::ssize(pairs) / 2),
                   {Number(2 * pixel + 1) / kPixels - 1, 0});
    }
  }
  for (const auto mode :
       {Interpolation::bilinear, Interpolation::nearest, Interpolation::bicubic}) {
    const SampleCase given{{1, 6, 1, kPixels}, {1, std::ssize(pairs) / 2}, {.mode = mode}};
    const Tensor grid(given.grid_shape(), float32, pairs);
    const Tensor grad = random.choices(given.output_shape(), float32, {-3, -1, 0, 2, 5});
    EXPECT_TRUE(
        close(image_gradient(given, grad, grid), float32, expected_gradient(given, grad, grid), 0))
        << given;

    // Nor may the way in which a cell is summed depend on timing.
    const Tensor noise = random.uniform(given.output_shape(), float32);
    expect_repeatable([&] { return Arrays{image_gradient(given, noise, grid)}; });
  }
}

TEST_P(CrowdedSampling, CountsEveryPointOfAWildGrid) {
  // Half of the points lie anywhere, and the rest in a heap where four tiles of a GPU meet. Weights
  // at the centres and halfway between them are exact, and so are these small sums.
  constexpr Index kSide = 64;
  for (const auto mode :
       {Interpolation::bilinear, Interpolation::nearest, Interpolation::bicubic}) {
    for (const Size2 points : {Size2{131, 140}, Size2{3, 6001}}) {
      const SampleCase given{{2, 2, kSide, kSide}, points, {mode, PaddingMode::border}};
      const Index step = mode == Interpolation::bicubic ? 2 : 1;
      Tensor grid(given.grid_shape(), float32);
      for (Index at = 0; at < grid.size(); ++at) {
        const Index halves =
            at / 2 % 2 == 0 ? random.integer(-4, 2 * kSide + 4) : random.integer(62, 64);
        grid.set(at, Number(halves - halves % step + 1) / kSide - 1);
      }
      const Tensor grad = random.choices(given.output_shape(), float32, {-3, -1, 0, 2, 5});
      EXPECT_TRUE(close(image_gradient(given, grad, grid), float32,
                        expected_gradient(given, grad, grid), 0))
          << given;
    }
  }
}

TEST_P(CrowdedSampling, EachPixelAndChannelKeepsItsOwnPrecision) {
  for (const DType dtype : supported(std::array{float32, float64})) {
    for (const GridSampleOptions& options : sample_options_for(dtype, device())) {
      if (options.align_corners || options.padding_mode != PaddingMode::zeros) continue;
      for (const Index run : {1, 3, 700}) {
        const SampleCase given{{2, 5, 16, 16}, {4, run}, options};
        const Tensor grid = four_places(given, run);
        // Every place of every plane has a magnitude of its own, from 1e-30 to 1e30.
        Tensor grad = random.uniform(given.output_shape(), dtype, 1, 2);
        for (Index at = 0; at < grad.size(); ++at) {
          grad.set(at, grad[at] * std::pow(10.0, at / run * 23 % 61 - 30));
        }
        const Tensor actual = image_gradient(given, grad, grid);
        const Tensor expected = expected_gradient(given, grad, grid);
        // A pixel's terms have one sign. Each is rounded, and so is each sum, at random.
        const double error = working_epsilon(dtype) * (2 + std::sqrt(static_cast<double>(run)));
        for (Index at = 0; at < actual.size(); ++at) {
          ASSERT_LE(std::abs(actual[at] - expected[at]), error * std::abs(expected[at]))
              << given << ", element " << at;
        }
      }
    }
  }
}

TEST_P(CrowdedSampling, ANonFiniteGradientReachesOnlyThePixelsUnderIt) {
  constexpr Index kRun = 300;
  for (const auto mode :
       {Interpolation::bilinear, Interpolation::nearest, Interpolation::bicubic}) {
    const SampleCase given{{1, 3, 16, 16}, {4, kRun}, {.mode = mode}};
    const Tensor grid = four_places(given, kRun);
    Tensor grad = random.uniform(given.output_shape(), float32);
    grad.set(7, kNaN);
    grad.set(kRun + 100, kInfinity);
    grad.set(6 * kRun + 5, -kInfinity);
    for (const Index at : {1, 2, 250}) grad.set(11 * kRun + at, at == 2 ? kInfinity : -kInfinity);
    EXPECT_TRUE(close(image_gradient(given, grad, grid), float32,
                      expected_gradient(given, grad, grid), kRun * working_epsilon(float32)))
        << given;
  }
}

}  // namespace
}  // namespace tercet::test
