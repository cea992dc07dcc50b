#include "reference/blur.hpp"

#include <cmath>

#include "support/channels_last.hpp"
#include "support/device_test.hpp"
#include "support/views.hpp"

namespace tercet::test {
namespace {

class GaussianBlur : public DeviceTest {
 protected:
  static void check(const Tensor& x, double sigma) {
    const Array image = upload(x);
    poison(x.shape(), x.dtype());
    // The sums' rounding errors grow with the root of the number of taps.
    const double tolerance =
        2 * std::sqrt(8 * sigma + 1) * working_epsilon(x.dtype()) * pixel_amplitude(x.dtype());
    EXPECT_TRUE(close(gaussian_blur(image, sigma), x.dtype(), reference::gaussian_blur(x, sigma),
                      tolerance))
        << "sigma " << sigma;
  }
};
TERCET_DEVICE_SUITE(GaussianBlur);

TEST_P(GaussianBlur, SpreadsAnImpulseWithVarianceSigmaSquared) {
  constexpr double kSigma = 2.5;
  Tensor impulse({1, 41}, float32);
  impulse.set(20, 1);
  const std::vector<double> spread = Tensor(gaussian_blur(upload(impulse), kSigma)).doubles();
  double sum = 0;
  double variance = 0;
  for (int at = 0; at < 41; ++at) {
    sum += spread[at];
    variance += spread[at] * (at - 20) * (at - 20);
  }
  EXPECT_NEAR(sum, 1, 1e-6);
  EXPECT_NEAR(variance, kSigma * kSigma, 0.01);
}

TEST_P(GaussianBlur, MatchesReferenceForEveryDType) {
  for (const DType dtype : supported(kPixelDTypes)) {
    for (const double sigma : {0.3, 1.6, 5.0}) check(random.pixels({2, 45, 77}, dtype), sigma);
  }
}

TEST_P(GaussianBlur, MatchesReferenceAtEveryRadius) {
  const Tensor x = random.pixels({70, 141}, float32);
  for (int radius = 1; radius <= 21 && !HasFailure(); ++radius) check(x, radius / 4.0);
  for (const double sigma : {8.0, 20.0}) check(x, sigma);
}

TEST_P(GaussianBlur, MatchesReferenceOnRandomShapes) {
  const std::array sigmas{0.3, 1.6, 2.0, 4.0, 5.0};
  for (int round = 0; round < 100 && !HasFailure(); ++round) {
    const Shape shape{random.pick({1, 1, 3}), random.integer(1, random.pick({4, 20, 80})),
                      random.width()};
    check(random.pixels(shape, round % 3 == 0 ? uint8 : float32), sigmas[round % sigmas.size()]);
  }
}

TEST_P(GaussianBlur, MatchesReferenceOnLargeImages) {
  for (const Shape& shape :
       {Shape{301, 1031}, Shape{2, 20'001}, Shape{70'001, 2}, Shape{70'001, 2, 2}}) {
    check(random.pixels(shape, float32), 1.6);
  }
  check(random.pixels({200, 300}, float32), 20);
}

TEST_P(GaussianBlur, MirrorsAgainAndAgainWhenTheRadiusPassesTheImage) {
  for (const Shape& shape : {Shape{1, 1}, Shape{1, 7}, Shape{7, 1}, Shape{2, 2}, Shape{5, 19}}) {
    for (const double sigma : {2.0, 20.0, 4096.0}) check(random.pixels(shape, float32), sigma);
  }
}

TEST_P(GaussianBlur, ASigmaNearZeroChangesNothing) {
  const Tensor x = random.bits({3, 5, 7}, float32);
  for (const double sigma : {0.0, 1e-300, 0.01}) {
    EXPECT_TRUE(identical(gaussian_blur(upload(x), sigma), x)) << sigma;
  }
}

TEST_P(GaussianBlur, LeavesFlatBytesAlone) {
  for (const Number level : {0, 1, 127, 255}) {
    const Tensor x = Tensor::filled({20, 70}, uint8, level);
    EXPECT_TRUE(equal(gaussian_blur(upload(x), 1.6), x));
  }
}

TEST_P(GaussianBlur, ANonFinitePixelReachesOnlyAsFarAsTheKernel) {
  for (const double wild : {kNaN, kInfinity}) {
    Tensor x = random.pixels({2, 40, 90}, float32);
    x.set(20 * 90 + 45, wild);
    for (const double sigma : {0.3, 1.25, 1.6}) check(x, sigma);
  }
}

TEST_P(GaussianBlur, IsTheSameOnViews) {
  for (const DType dtype : supported(kPixelDTypes)) {
    expect_same_on_views(device(), {random.pixels({2, 3, 20, 72}, dtype)}, {0},
                         [](const Arrays& in) { return Arrays{gaussian_blur(in[0], 1.6)}; });
  }
}

TEST_P(GaussianBlur, KeepsChannelsLast) {
  const std::array sigmas{0.3, 1.6, 2.0, 4.0, 5.0};
  for (int round = 0; round < 60 && !HasFailure(); ++round) {
    const Index channels = random.pick({2, 3, 4, 7, 16, 21, 70});
    const Shape shape{random.integer(1, 2), channels, random.integer(2, random.pick({4, 20})),
                      random.integer(1, random.pick({9, 60, 3000 / int(channels)}))};
    const Array x = upload(random.pixels(shape, round % 3 == 0 ? uint8 : float32));
    const double sigma = sigmas[round % sigmas.size()];
    const Array blurred = gaussian_blur(channels_last(x), sigma);
    EXPECT_TRUE(identical(blurred, gaussian_blur(x, sigma))) << to_string(shape) << ", " << sigma;
    EXPECT_TRUE(is_channels_last(blurred));
  }
}

TEST_P(GaussianBlur, MatchesReferenceOnManySmallPlanes) {
  for (const DType dtype : supported(kPixelDTypes)) {
    for (const Index side : {1, 3, 7, 14, 30})
      check(random.pixels({37, side + 1, side}, dtype), 1.6);
  }
}

TEST_P(GaussianBlur, IsRepeatable) {
  const Array x = upload(random.pixels({2, 397, 431}, float32));
  expect_repeatable([&] { return Arrays{gaussian_blur(x, 1.6), gaussian_blur(x, 5)}; });
}

TEST_P(GaussianBlur, RefusesBadArguments) {
  const Array x = zeros({4, 4}, float32, device());
  EXPECT_ERROR(value, "gaussian_blur: sigma must be from 0 to 4096, not -1", gaussian_blur(x, -1));
  EXPECT_ERROR(value, "gaussian_blur: sigma must be from 0 to 4096, not nan",
               gaussian_blur(x, kNaN));
  EXPECT_ERROR(value, "gaussian_blur: sigma must be from 0 to 4096, not 5000",
               gaussian_blur(x, 5000));
  EXPECT_ERROR(value, "gaussian_blur: x must be [..., H, W], but its shape is 16",
               gaussian_blur(reshape(x, {16}), 1));
  EXPECT_ERROR(type, "gaussian_blur: x must have a float dtype or uint8, not int16",
               gaussian_blur(zeros({4, 4}, int16, device()), 1));
}

}  // namespace
}  // namespace tercet::test
