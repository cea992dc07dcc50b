// That SIFT's features are the right ones: against known shapes, a reference, and known warps.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "reference/sift.hpp"
#include "support/features.hpp"

namespace tercet::test {
namespace {

constexpr double kDegree = std::numbers::pi / 180;

Tensor blob(double x, double y, double sigma, double height) {
  constexpr Index kSide = 129;
  Tensor image({kSide, kSide}, float32);
  for (Index row = 0; row < kSide; ++row) {
    for (Index column = 0; column < kSide; ++column) {
      const double distance = std::hypot(column - x, row - y) / sigma;
      image.set(row * kSide + column,
                (1 - height) / 2 + height * std::exp(-distance * distance / 2));
    }
  }
  return image;
}

Tensor unit_range(const Tensor& image) {
  std::vector<double> values = image.doubles();
  for (double& value : values) value /= 255;
  return Tensor::from_doubles(image.shape(), values);
}

// The finer ones: the reference would take long to blur for the rest.
FeatureList fine_features(const Features& features) {
  FeatureList list = to_list(features);
  std::erase_if(list, [](const Feature& one) { return one.scale > 7; });
  return list;
}

using SiftAccuracy = DeviceTest;
TERCET_DEVICE_SUITE(SiftAccuracy);

TEST_P(SiftAccuracy, FindsABlobAtItsCentreAndScale) {
  for (const double sigma : {3, 4, 6, 8, 12}) {
    for (const double height : {1, -1}) {
      for (const bool upscale : {true, false}) {
        SCOPED_TRACE(testing::Message()
                     << "sigma " << sigma << ", height " << height << ", upscale " << upscale);
        const FeatureList found =
            to_list(sift(upload(blob(64, 64, sigma, height)), {.upscale = upscale}));
        ASSERT_FALSE(found.empty());
        EXPECT_LE(std::hypot(found[0].x - 64, found[0].y - 64), 0.05);
        // A difference of two levels is named after the lower, a sixth of an octave below its
        // middle.
        EXPECT_NEAR(found[0].scale / sigma, std::exp2(-1.0 / 6), 0.03);
      }
    }
  }
}

TEST_P(SiftAccuracy, FindsABlobBetweenPixels) {
  for (int round = 0; round < 10; ++round) {
    const double x = random.real(40, 60);
    const double y = random.real(70, 90);
    const FeatureList found = to_list(sift(upload(blob(x, y, 3, 1))));
    ASSERT_FALSE(found.empty()) << x << ", " << y;
    EXPECT_LE(std::hypot(found[0].x - x, found[0].y - y), 0.05) << x << ", " << y;
  }
}

TEST_P(SiftAccuracy, AnglesAreThePeaksOfTheReferenceHistogram) {
  for (const SiftOptions& options : {SiftOptions{}, SiftOptions{.upscale = false}}) {
    const FeatureList features = fine_features(sift(upload(photo_detail()), options));
    ASSERT_GT(features.size(), 40);
    reference::ScaleSpace space(unit_range(photo_detail()), options);
    std::vector<double> errors;
    std::vector<double> miscounts;
    for (const Feature& one : features) {
      const std::vector<double> peaks = space.orientations({one.x, one.y, one.scale});
      double& error = errors.emplace_back(kInfinity);
      for (const double peak : peaks) error = std::min(error, angle_between(peak, one.angle));
      const auto siblings = std::ranges::count_if(
          features, [&](const Feature& other) { return other.x == one.x && other.y == one.y; });
      miscounts.push_back(std::abs(siblings - std::ssize(peaks)));
    }
    // How a sample is shared between bins is not defined, and can tip a peak that is near 80%.
    EXPECT_LT(quantile(errors, 0.5), 2 * kDegree);
    EXPECT_LT(quantile(errors, 0.9), 5 * kDegree);
    EXPECT_EQ(quantile(miscounts, 0.8), 0);
  }
}

TEST_P(SiftAccuracy, DescriptorsFollowTheirFormula) {
  for (const SiftOptions& options :
       {SiftOptions{}, SiftOptions{.n_layers = 4, .upscale = false},
        SiftOptions{.upscale = false, .root = true, .descriptor_scale = 1.5},
        SiftOptions{.upright = true, .descriptor_scale = 0.5}}) {
    const FeatureList features = fine_features(sift(upload(photo_detail()), options));
    ASSERT_GT(features.size(), 40);
    reference::ScaleSpace space(unit_range(photo_detail()), options);
    std::vector<double> distances;
    for (const Feature& one : features) {
      const std::array expected = space.descriptor({one.x, one.y, one.scale}, one.angle);
      double& distance = distances.emplace_back(0);
      for (std::size_t at = 0; at < expected.size(); ++at) {
        distance = std::hypot(distance, one.descriptor[at] - expected[at]);
      }
    }
    // Of a length of 512. Rounding 128 elements alone gives about 3.3.
    EXPECT_LT(quantile(distances, 0.5), 4);
    EXPECT_LT(quantile(distances, 0.9), 8);
  }
}

TEST_P(SiftAccuracy, MatchesAPhotoToItsTurnedAndScaledCopy) {
  constexpr Index kSide = 400;
  constexpr double kMiddle = (kSide - 1) / 2.0;
  const Array image = slice(upload(photo()), 2, {100, 100 + kSide});
  const FeatureList before = to_list(sift(image));
  for (const auto& [turn, zoom] : {std::pair{90 * kDegree, 1.0}, std::pair{35 * kDegree, 0.7},
                                   std::pair{200 * kDegree, 1.4}}) {
    SCOPED_TRACE(testing::Message() << turn / kDegree << " degrees, zoom " << zoom);
    const double cosine = std::cos(turn);
    const double sine = std::sin(turn);
    const Tensor inverse({1, 2, 3}, float32,
                         {cosine / zoom, sine / zoom, 0, -sine / zoom, cosine / zoom, 0});
    const Array warped = grid_sample(reshape(image, {1, 3, kSide, kSide}),
                                     affine_grid(upload(inverse), {kSide, kSide}));
    const FeatureList after = to_list(sift(reshape(warped, image.shape())));

    std::size_t visible = 0;
    std::vector<double> misses;
    std::vector<double> angle_errors;
    std::vector<double> scale_errors;
    for (const Feature& one : before) {
      const double dx = zoom * (cosine * (one.x - kMiddle) - sine * (one.y - kMiddle));
      const double dy = zoom * (sine * (one.x - kMiddle) + cosine * (one.y - kMiddle));
      // The copy cannot have a feature that leaves its frame or shrinks below its first layer.
      if (std::max(std::abs(dx), std::abs(dy)) > kMiddle || zoom * one.scale < 0.9) continue;
      ++visible;
      const Feature* match = best_match(one, after);
      if (match == nullptr) continue;
      misses.push_back(std::hypot(kMiddle + dx - match->x, kMiddle + dy - match->y));
      angle_errors.push_back(angle_between(one.angle + turn, match->angle));
      scale_errors.push_back(std::abs(match->scale / (zoom * one.scale) - 1));
    }
    ASSERT_GT(misses.size(), visible / 2);
    EXPECT_LT(quantile(misses, 0.85), 3);
    // A bias of a quarter pixel in the positions would show as more than this.
    EXPECT_LT(quantile(misses, 0.5), 0.25);
    EXPECT_LT(quantile(angle_errors, 0.5), 2 * kDegree);
    EXPECT_LT(quantile(scale_errors, 0.5), 0.05);
  }
}

}  // namespace
}  // namespace tercet::test
